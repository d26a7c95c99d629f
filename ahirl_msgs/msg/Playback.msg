# Where a replay stands, and its timeline. Times are seconds since the bag's first episode began.

string WAITING="waiting"  # For a viewer, which then sends play
string PLAYING="playing"
string PAUSED="paused"
string ENDED="ended"

string state
float64 position
float64 duration
float64 rate             # Times the recorded pace; 0 is flat out
uint32 jumps             # Seeks so far. After each, the latched topics are sent as they were then
int32[] episodes         # Their numbers
float64[] episode_times  # When each began
string[] label_kinds     # As in Label, or undo or redo
float64[] label_times    # When each was given
