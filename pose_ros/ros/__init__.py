"""The node: the only part that imports ROS."""
