import pytest

from pose_ros.ros.discovery import camera_info_for, cameras, depth_for


def under(prefix, *names):
    return [f"{prefix}/{name}" for name in names]


REALSENSE = under(
    "/camera/camera",
    "color/image_raw",
    "color/image_raw/compressed",
    "color/image_raw/compressedDepth",
    "depth/image_rect_raw",
    "aligned_depth_to_color/image_raw",
    "aligned_depth_to_color/image_raw/compressed",
    "aligned_depth_to_infra1/image_raw",
    "infra1/image_rect_raw",
    "infra2/image_rect_raw",
)
ZED = under(
    "/zed/zed_node",
    "rgb/image_rect_color",
    "rgb_raw/image_raw_color",
    "rgb_gray/image_rect_gray",
    "left/image_rect_color",
    "right_raw/image_raw_color",
    "stereo/image_rect_color",
    "depth/depth_registered",
    "confidence/confidence_map",
)
OAK = under("/oak", "rgb/image_raw", "rgb/preview/image_raw", "stereo/image_raw", "left/image_raw", "right/image_raw")


@pytest.mark.parametrize(
    ("topics", "image", "depth"),
    [
        (["/image"], "/image", None),
        (
            ["/image_raw/compressed", "/human_pose/image", "/a/human_pose/image/compressed"],
            "/image_raw/compressed",
            None,
        ),
        (
            under("/cam", "image_raw", "image_mono", "image_rect", "image_color", "image_rect_color"),
            "/cam/image_rect_color",
            None,
        ),
        (REALSENSE, REALSENSE[0], REALSENSE[4]),
        (ZED, ZED[0], ZED[6]),
        (OAK, OAK[0], OAK[2]),
        (
            under("/depth_camera", "image_raw", "depth/image_raw"),
            "/depth_camera/image_raw",
            "/depth_camera/depth/image_raw",
        ),
        (["/rgb/image", "/depth/image/compressedDepth"], "/rgb/image", "/depth/image/compressedDepth"),
        (["/front/image_raw", "/rear/depth/image_raw"], "/front/image_raw", None),
    ],
)
def test_one_cameras_topics_count_as_one(topics, image, depth):
    assert list(cameras(topics, "/").values()) == [image]
    assert depth_for(image, topics) == depth


@pytest.mark.parametrize(
    "topics",
    [
        ["/front/image_raw", "/rear/image_raw"],
        ["/left_image", "/right_image"],
        under("/stereo", "left/image", "right/image"),
    ],
)
def test_two_cameras_are_two(topics):
    assert sorted(cameras(topics, "/").values()) == topics


def test_a_namespace_picks_its_own_camera():
    assert list(cameras(["/front/image_raw", "/frontier/image_raw"], "/front").values()) == ["/front/image_raw"]


def test_camera_info_lies_beside_the_image():
    topics = ["/a/camera_info", "/b/camera_info"]
    assert [camera_info_for(image, topics) for image in ("/b/image_raw/compressed", "/c/image")] == [
        "/b/camera_info",
        None,
    ]
