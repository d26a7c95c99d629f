"""Worlds, the ant and its physics."""
