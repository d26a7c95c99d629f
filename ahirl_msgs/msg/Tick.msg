# The moment that a message is about. Nodes ignore the messages of other runs.

string run     # The run's id
int32 episode  # Counts from 0, and never repeats within a run
int32 step     # Control steps of 0.1 s since the episode began
