# How the simulator is running.

string simulator  # New each time that the node starts
bool paused
float64 speed     # Times real time; 0 is flat out
