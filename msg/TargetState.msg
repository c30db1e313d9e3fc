# human_pose/target is published only while the state is TRACKING.

uint8 NONE=0
uint8 TRACKING=1
uint8 OCCLUDED=2
# Somebody else could be the target.
uint8 AMBIGUOUS=3
# Unseen for 2 s, or the node is blind.
uint8 LOST=4

std_msgs/Header header
uint8 state
# The person's; 0 for NONE.
uint32 id
