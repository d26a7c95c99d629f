"""The nodes that join a running Nav2."""
