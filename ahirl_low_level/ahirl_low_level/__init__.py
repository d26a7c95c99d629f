"""The controller that walks the ant to a subgoal, and its training."""
