# What a policy is told besides the world and the goal.
Robot robot
bool walls_known  # No route passes where the robot can't, whatever the clicks
bool permanent    # The world is one building, whose places are met again
float32[] view    # What a policy that sees is given of the world; else empty
