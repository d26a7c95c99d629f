"""The robots' bodies, their physics and their sensors."""
