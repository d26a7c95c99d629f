"""`ahirl report`: one page about a run, to show a colleague."""
