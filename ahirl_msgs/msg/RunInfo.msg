# Announces the run that this graph works on.

string run       # The run's id
string settings  # JSON, as in the run's run.json
