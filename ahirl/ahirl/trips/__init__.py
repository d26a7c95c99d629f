"""Learning from driving that people have recorded."""
