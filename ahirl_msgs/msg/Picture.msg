# The overhead camera's picture of a maze before the robot is put in it.

string world   # Identifies the world that was asked for on the look topic
uint32 width
uint32 height
uint8[] rgb    # Row by row, from the top
