"""The simulator node, and what all nodes share."""
