# Sent once, when a person has held a gesture.

uint8 LEFT_HAND_RAISED=1
uint8 RIGHT_HAND_RAISED=2
uint8 BOTH_HANDS_RAISED=3
uint8 WAVING=4
uint8 ARMS_CROSSED=5
uint8 POINTING=6
uint8 HANDOVER=7

# The image's stamp, and the frame of the ray.
std_msgs/Header header
# The person's.
uint32 id
uint8 gesture
# Such as "both_hands_raised".
string name

# For POINTING and HANDOVER: a ray from the wrist, along the line from the shoulder. The direction has length 1.
geometry_msgs/Point origin
geometry_msgs/Vector3 direction
# One of Keypoint's POSITION_ constants; POSITION_NONE when there is no ray.
uint8 position_source
