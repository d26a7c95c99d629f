"""The default policy: a search over a cost that is learned from clicks."""
