"""What people look at: markers and the annotated image."""

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from pose_ros.interaction.placement import Placement
from pose_ros.perception.drawing import draw_people
from pose_ros.ros.image_messages import image_message, jpeg_message
from pose_ros.ros.markers import skeleton_markers, view_markers
from pose_ros.ros.scene import Scene


class Pictures:
    def __init__(self, node: Node) -> None:
        self._markers = node.create_publisher(MarkerArray, "human_pose/markers", 5)
        self._view = node.create_publisher(MarkerArray, "human_pose/markers/view", 5)
        self._images = {
            image_message: node.create_publisher(Image, "human_pose/image", 1),
            jpeg_message: node.create_publisher(CompressedImage, "human_pose/image/compressed", 1),
        }

    def publish(self, scene: Scene, placement: Placement | None, header: Header) -> None:
        people = scene.people
        if self._markers.get_subscription_count():
            joints, frame = (placement.joints, header) if placement else (people.positions, scene.header)
            self._markers.publish(skeleton_markers(people, joints, frame))
        if self._view.get_subscription_count():
            self._view.publish(view_markers(people))
        watched = {build: publisher for build, publisher in self._images.items() if publisher.get_subscription_count()}
        if watched:
            canvas = scene.image.copy()
            draw_people(canvas, people)
            for build, publisher in watched.items():
                publisher.publish(build(canvas, scene.header))
