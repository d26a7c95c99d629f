# An operator's gesture. It is stored once a Label with its id appears.

string ASKED="asked"            # Answers a request
string ACCEPTED="accepted"      # Answers a request with its proposal; point is not read
string CORRECTION="correction"  # Nobody asked for it

string id         # Unique, and the same when the click is sent again
Tick tick         # The state that the operator saw
string kind
float64[2] point  # x and y in the map frame
string operator_name  # rviz, web, or the name of a scripted operator
