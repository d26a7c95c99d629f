# Whose turn it is, and how the run is going.

string STARTING="starting"  # Between episodes
string ASKING="asking"      # A click is awaited
string OPERATOR="operator"  # The ant follows a click
string POLICY="policy"      # The ant follows the policy
string IDLE="idle"          # Driving, with no goal
string FINISHED="finished"

Tick tick
string turn
bool teaching            # False while driving
uint32 labels            # So far
int32 label_budget       # -1 for none
uint32 recent_episodes   # Up to 20
uint32 recent_successes  # Of those
float64 beta             # The chance that the ant follows an answer
bool settled             # Further clicks have stopped helping
