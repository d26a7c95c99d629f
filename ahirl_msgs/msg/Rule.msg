# A part of the floor that the policy has learned to treat in one way.

string AVOID="avoid"
string LANE="lane"
string ONE_WAY="one_way"

string kind
string id               # The same while the area stays where it is
string text             # One line
float64[] outline       # x and y of each corner in turn
float32[] triangles     # x and y of three corners for each, which fill the area
float32[] arrows        # x, y and yaw of each. They point the way that the robot may go
bool sure
float64[] label_points  # x and y for each of the newest labels behind it
string[] label_texts    # A line for each of those. It holds names that users chose
