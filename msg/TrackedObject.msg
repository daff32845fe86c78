# One object in one frame.

# Values of state. An occluded object is expected nearby, and a lost one is searched for in the whole image.
# Both have an empty mask. No comment may follow a value: some readers take it for a part of the string.
string TRACKING=tracking
string OCCLUDED=occluded
string LOST=lost

uint8 id                  # the object's value in ~/labels
string state
float32 confidence        # 0 to 1

Box bbox                  # the tight box of the visible mask; all zero while that is empty
Box extent                # the whole object, hidden parts included; may reach outside the image

# The visible surface, in the left optical frame (x right, y down, z forward), in metres.
bool has_position         # if false, the next three fields are zero and position_problem says why
geometry_msgs/Point position
float64[9] position_covariance  # row-major
geometry_msgs/Vector3 size
string position_problem

bool has_velocity
geometry_msgs/Vector3 velocity  # metres a second, relative to the camera
