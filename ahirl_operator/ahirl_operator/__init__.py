"""Operators: a person in RViz or in a browser, or a script that stands in for one."""
