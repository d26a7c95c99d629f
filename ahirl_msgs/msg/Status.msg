# Whose turn it is, what the operator can do, and how the run is going.

string STARTING="starting"  # Between episodes
string ASKING="asking"      # A click is awaited
string OPERATOR="operator"  # The robot follows a click
string POLICY="policy"      # The robot follows the policy
string LEARNING="learning"  # The route is being planned anew
string WATCHING="watching"  # The robot drives the route that was shown
string ENDED="ended"        # The episode is over, and stays on show for a moment
string IDLE="idle"          # Nothing happens until a goal is given
string FINISHED="finished"
string STOPPED="stopped"    # The policy node was interrupted

string SUCCESS="success"
string FALL="fall"
string TIMEOUT="timeout"
string SKIPPED="skipped"
string ACCEPTED="accepted"  # The operator accepted the route

Tick tick
string turn
bool teaching            # False while driving
uint32 labels            # So far
int32 label_budget       # -1 for none
uint32 recent_episodes   # Up to 20
uint32 recent_successes  # Of those. With --ask route, the routes that were accepted with no click
float64 beta             # The chance that the robot follows an answer
bool settled             # Further clicks have stopped helping
string ask               # always, unsure or route; empty while driving
string[] verbs           # What would be taken now: click, accept, and the verbs of Command
string outcome           # Of the tick's episode; empty while it is under way, or if it had no goal
string ending            # The outcome as a sentence
string building          # Whether this is the building that was taught, as a sentence
string folder            # The run folder
string advice            # What to do next, once finished or stopped
