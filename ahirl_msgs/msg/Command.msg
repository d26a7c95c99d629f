# Something other than a label that the operator asks of the policy node.

string UNDO="undo"      # Take back the last label
string SKIP="skip"      # End the episode
string FINISH="finish"  # End the run
string GOAL="goal"      # Walk to pose
string START="start"    # Move the ant to pose

string id        # Unique, and the same when the command is sent again
Tick tick        # The state that the operator saw
string verb
float64[3] pose  # x, y and yaw, for goal and start
