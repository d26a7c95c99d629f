# A label that is on disk. It holds enough to learn from with nothing else at hand.

string id              # That of the click
Tick tick
uint32 number          # Its place among the run's labels, from 0, undone ones included
bool undone            # The label no longer counts. This outranks any other message with its id
string kind            # As in Click
float64[2] point       # The subgoal
World world
float64[2] goal
float64[15] qpos
float64[14] qvel
float64 time           # Seconds since 1970
float64 response_time  # Seconds since the request; 0 for a correction
string operator_name
string participant
