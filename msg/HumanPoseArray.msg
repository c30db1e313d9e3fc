# Everybody in one image. No poses means that nobody is there.

# The image's own header.
std_msgs/Header header
uint32 image_width
uint32 image_height
# The frame of all positions: target_frame if it is set, else the image's optical frame.
string position_frame
HumanPose[] poses
# How many farther people were left out because of max_people.
uint32 left_out
