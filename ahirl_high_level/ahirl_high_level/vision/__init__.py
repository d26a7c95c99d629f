"""Seeing: the autoencoders, and the policies that are given a picture and no map."""
