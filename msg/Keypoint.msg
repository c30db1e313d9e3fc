# One joint. Below a score of 0.3 it is hidden or out of view: x and y are a guess, and it has no position.

uint8 POSITION_NONE=0
uint8 POSITION_DEPTH=1
uint8 POSITION_ESTIMATED=2

# Pixels of the source image.
float32 x
float32 y
# From 0 to 1: about the chance that the joint is in view and at this place.
float32 score

# Metres, in the array's position_frame.
geometry_msgs/Point position
uint8 position_source
float32 position_stddev
