"""Worlds, robots, tasks and the route search. Nothing here imports MuJoCo or torch."""
