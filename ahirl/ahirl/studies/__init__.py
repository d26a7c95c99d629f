"""Studies: methods compared over seeds, with scripted operators."""
