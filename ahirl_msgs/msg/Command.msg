# What the operator asks of the policy node, other than by a click.

string UNDO="undo"      # Take back the last label
string REDO="redo"      # Give the label that was last taken back again
string SKIP="skip"      # End the episode. With --ask route it is a label, unless the route was only tried
string FINISH="finish"  # End the run
string GOAL="goal"      # Go to pose
string START="start"    # Move the robot to pose
string SWAP="swap"      # Swap the start and the goal
string WATCH="watch"    # Drive the route that is shown, and store nothing
string STOP="stop"      # Stop watching
string FORGET="forget"  # Forget what was taught within the outline in points. It is a label

string id        # Unique, and the same when the command is sent again
Tick tick        # The state that the operator saw
string verb
float64[3] pose  # x, y and yaw, for goal and start
float64[] points      # x and y of each corner in turn, for forget
string operator_name  # As in Click
