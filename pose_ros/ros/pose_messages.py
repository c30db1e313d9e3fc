"""Builds HumanPoseArray messages."""

import numpy as np

from pose_ros.interaction.placement import Placement
from pose_ros.interaction.posture import postures
from pose_ros.msg import HumanPose, HumanPoseArray, Keypoint
from pose_ros.ros.scene import Scene


class PoseMessages:
    """Reuses its message objects, which halves the cost; so each result is good only until the next call."""

    def __init__(self) -> None:
        self._poses: list[HumanPose] = []

    def build(self, scene: Scene, placement: Placement | None, frame: str, tf_frames: list[str]) -> HumanPoseArray:
        """Without a `placement`, nothing has a position."""
        people = scene.people
        message = HumanPoseArray(header=scene.header, position_frame=frame, left_out=people.left_out)
        message.image_height, message.image_width = people.image_size
        if not people:
            return message
        self._poses += [HumanPose() for _ in range(len(people) - len(self._poses))]
        message.poses = self._poses[: len(people)]

        joints, bodies = np.zeros((*people.sources.shape, 7)), np.zeros((len(people), 11))
        joints[..., :3], bodies[:, 0], bodies[:, 1:5] = people.keypoints, people.scores, people.boxes
        if placement:
            joints[..., 3:6], joints[..., 6] = placement.joints, people.stddevs
            bodies[:, 5:8], bodies[:, 8:] = placement.hips, placement.velocities
        sources = people.sources * (placement is not None)
        # tolist gives Python floats; anything else in a float field aborts the process.
        columns = (column.tolist() for column in (people.ids, postures(people), bodies, joints, sources))
        for row, (pose, *values) in enumerate(zip(message.poses, *columns, strict=True)):
            pose.id, pose.posture, body, rows, joint_sources = values
            box, at, speed = pose.box, pose.position, pose.velocity
            pose.score, box.left, box.top, box.right, box.bottom, at.x, at.y, at.z, speed.x, speed.y, speed.z = body
            pose.position_source = min(filter(None, joint_sources), default=Keypoint.POSITION_NONE)
            pose.tf_frame = tf_frames[row] if tf_frames else ""
            if len(pose.keypoints) != len(rows):
                pose.keypoints = [Keypoint() for _ in rows]
            for joint, numbers, source in zip(pose.keypoints, rows, joint_sources, strict=True):
                at = joint.position
                joint.x, joint.y, joint.score, at.x, at.y, at.z, joint.position_stddev = numbers
                joint.position_source = source
        return message
