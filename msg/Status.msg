# Whether the node can see. Latched, and sent on each change.

uint8 STARTING=0
uint8 SEEING=1
# No poses are being published.
uint8 BLIND=2
# Poses are being published, but something that they rest on is missing.
uint8 DEGRADED=3

std_msgs/Header header
uint8 state
string cause
string remedy
