"""Choosing where an episode starts, so that its clicks teach the most."""
