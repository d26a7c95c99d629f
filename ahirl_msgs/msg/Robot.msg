# Which robot a state is of.
string name     # ant or wheeled
float64 radius  # In m
