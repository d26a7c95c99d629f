"""Policies that are ensembles of networks."""
