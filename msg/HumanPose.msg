# Indices into keypoints, for models with COCO's skeleton. Left is the person's own left.
uint8 NOSE=0
uint8 LEFT_EYE=1
uint8 RIGHT_EYE=2
uint8 LEFT_EAR=3
uint8 RIGHT_EAR=4
uint8 LEFT_SHOULDER=5
uint8 RIGHT_SHOULDER=6
uint8 LEFT_ELBOW=7
uint8 RIGHT_ELBOW=8
uint8 LEFT_WRIST=9
uint8 RIGHT_WRIST=10
uint8 LEFT_HIP=11
uint8 RIGHT_HIP=12
uint8 LEFT_KNEE=13
uint8 RIGHT_KNEE=14
uint8 LEFT_ANKLE=15
uint8 RIGHT_ANKLE=16

uint8 POSTURE_UNKNOWN=0
uint8 POSTURE_STANDING=1
uint8 POSTURE_SITTING=2
uint8 POSTURE_CROUCHING=3
uint8 POSTURE_LYING=4

# From 1 up; it stays with the person.
uint32 id
float32 score
# Always one per joint of the model.
Keypoint[] keypoints
Box box

# Between the hips: metres and metres a second, in the array's position_frame.
geometry_msgs/Point position
geometry_msgs/Vector3 velocity
# One of Keypoint's POSITION_ constants.
uint8 position_source
uint8 posture
# With publish_tf, the frame at this position. Names are reused some time after a person has left.
string tf_frame
