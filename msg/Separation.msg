# The limb nearest to the origin of the header's frame. This is not a certified safety function.

uint8 BLIND=0
uint8 NOBODY=1
uint8 MEASURED=2
uint8 ESTIMATED=3
uint8 TOO_CLOSE=4

std_msgs/Header header
uint8 state
# Metres: 0 when BLIND or TOO_CLOSE, and infinity for NOBODY.
float32 distance
float32 stddev
# Metres a second; positive while the distance shrinks.
float32 closing_speed
# Seconds from the image's capture to this message.
float32 age

# The person, the joint at the limb's nearer end, and the nearest point.
uint32 id
uint8 joint
geometry_msgs/Point point
