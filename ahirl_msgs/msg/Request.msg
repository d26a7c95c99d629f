# Asks the operator for a label. The simulation waits while a request is open.

Tick tick
bool open            # False once the request is answered or withdrawn
uint32 attempt       # Clicks that were refused for this request
float64[2] position  # Where the ant is
float64[2] proposal  # Where the policy expects the click
