# Sets the simulator up for an episode, or for the rest of one after the simulator restarted.

State state         # To go on from. Its stamp is the latest seen, so /clock never goes back
string simulator    # The id in Pace of the simulator that this is for
World world
Robot robot
float64[3] start    # x, y and yaw at step 0
float64[2] goal     # x and y
int32 step_limit
bool scanning       # Put a scan in each state
