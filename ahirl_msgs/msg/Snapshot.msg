# Asks the selector for an episode's start.

Tick tick
string settings     # JSON, as in RunInfo
uint32 deal         # Episodes that were generated from the seed before this one
World world
Briefing briefing
int32 step_limit    # 0 if it follows from the shortest route
float64[2] goal
float64 separation  # Least distance from start to goal, in m
bool other_room     # Start in another quarter of the world than the goal
uint8[] policy      # The policy's state, as safetensors
