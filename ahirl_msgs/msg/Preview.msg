# On drag, asks how the route would run by way of a point. On preview, answers. Nothing is stored.

string id         # Any text, which the answer repeats
Tick tick
float64[2] point
float64[] route   # x and y of each point in turn; empty if there is no such route
string refusal    # Why there is none
