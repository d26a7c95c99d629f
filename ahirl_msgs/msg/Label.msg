# A label that is on disk. It holds enough to learn from with nothing else at hand.

string id              # That of the click
Tick tick
uint32 number          # Its place among the run's labels, from 0, undone ones included
bool undone            # The label no longer counts
uint32 revision        # Its undos and redos so far. Of the messages with one id, the highest holds
string kind            # As in Click, or skipped, trip or forget
float64[2] point       # The place to go by way of; the goal, for an answer about a whole route
World world
Briefing briefing
float64[2] goal
float64[] qpos
float64[] qvel
float32[] scan         # What a policy that goes by a lidar was given; else empty
float32[] trail        # x and y in turn, from the robot: where it had been in this episode
float64[] route        # x and y in turn: the route shown, a trip, or the outline of what to forget
float64 time           # Seconds since 1970
float64 response_time  # Seconds since the request; 0 for a correction
string operator_name
string participant
