import contextlib
import json
import struct
import subprocess
import zlib

import cv2
import numpy as np
import pytest
from encodings_of import colour_messages, compressed, grey_messages, mosaic, padded
from hypothesis import given
from hypothesis import strategies as st
from robot import raw

from pose_ros import PoseRosError
from pose_ros.media import SAMPLE_PHOTO, read_image
from pose_ros.ros.depth_images import decode_depth
from pose_ros.ros.images import decode_image

IMAGE = cv2.resize(read_image(SAMPLE_PHOTO), (256, 192), interpolation=cv2.INTER_AREA)
IMAGE[:12, :12], IMAGE[-12:, -12:] = 0, 255  # so that stretching to the range in use changes nothing
COLOUR, GREY = colour_messages(IMAGE), grey_messages(IMAGE)
DEPTH = np.random.default_rng(0).choice([0, 0, 500, 2000, 2001, 9000], (12, 16)).astype(np.uint16)


def name(message):
    return message.encoding


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize("message", COLOUR, ids=name)
def test_colour(message):
    lossy = message.encoding.startswith(("bayer", "yu", "uy", "nv"))
    assert difference(decode_image(message), IMAGE) < (5 if lossy else 1.5)


@pytest.mark.parametrize("message", GREY, ids=name)
def test_grey_in_any_range(message):
    assert difference(decode_image(message), cv2.cvtColor(IMAGE, cv2.COLOR_BGR2GRAY)[..., None]) < 2


@pytest.mark.parametrize("message", COLOUR + GREY, ids=name)
def test_padded_rows_change_nothing(message):
    np.testing.assert_array_equal(decode_image(padded(message)), decode_image(message))


@pytest.mark.parametrize(
    ("suffix", "pixels", "format"),
    [
        (".jpg", IMAGE, "jpeg"),
        (".png", IMAGE, "rgb8; png compressed bgr8"),
        (".png", IMAGE[..., ::-1], "rgb8; png compressed rgb8"),
        (".png", cv2.cvtColor(IMAGE, cv2.COLOR_BGR2BGRA), "png"),
        (".png", IMAGE.astype("u2") * 16, "bgr16; png compressed bgr16"),
        (".png", mosaic(IMAGE, "grbg"), "bayer_grbg8; png compressed "),
    ],
)
def test_compressed(suffix, pixels, format):
    assert difference(decode_image(compressed(cv2.imencode(suffix, pixels)[1], format)), IMAGE) < 5


@pytest.mark.parametrize("side", [9000, 60000])
def test_a_huge_image_is_refused_before_it_is_decoded(side):
    png = bytearray(cv2.imencode(".png", IMAGE)[1])
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    for message in (compressed(png, "png"), raw(IMAGE, "bgr8", width=side, height=side)):
        with pytest.raises(PoseRosError, match="over the limit of 67 megapixels"):
            decode_image(message)


def test_8k_is_within_the_limit():
    assert decode_image(raw(np.zeros((4320, 7680), np.uint8), "mono8")).shape == (4320, 7680, 3)


def rvl(depth):
    numbers, values, previous = [], depth.ravel().tolist(), 0
    while values:
        zeros = next((index for index, value in enumerate(values) if value), len(values))
        count = next((index for index, value in enumerate(values[zeros:]) if not value), len(values) - zeros)
        numbers += [zeros, count]
        for value in values[zeros : zeros + count]:
            numbers.append(2 * (value - previous) if value >= previous else 2 * (previous - value) - 1)
            previous = value
        values = values[zeros + count :]
    digits = ""
    for number in numbers:
        while number > 7:
            digits, number = digits + f"{8 | number & 7:x}", number >> 3
        digits += f"{number:x}"
    words = np.frombuffer(bytes.fromhex(digits + "0" * (-len(digits) % 8)), ">u4")
    return struct.pack("<II", *depth.shape[::-1]) + words.astype("<u4").tobytes()


def depth_messages():
    scale, offset = 100.0 * 101, 1 - 100.0 * 101 / 10
    inverse = np.where(DEPTH > 0, scale / np.maximum(DEPTH / 1000, 1e-3) + offset, 0).astype(np.uint16)
    header = struct.pack("<iff", 0, scale, offset)
    messages = [
        raw(DEPTH, "16UC1"),
        raw(DEPTH.astype(">u2"), "16UC1", is_bigendian=1),
        raw(DEPTH / np.float32(1000), "32FC1"),
    ]
    for kind, values in (("16UC1", DEPTH), ("32FC1", inverse)):
        messages.append(compressed(header + bytes(cv2.imencode(".png", values)[1]), f"{kind}; compressedDepth"))
        messages.append(compressed(header + rvl(values), f"{kind}; compressedDepth rvl"))
    return messages


@pytest.mark.parametrize("message", depth_messages(), ids=lambda message: getattr(message, "format", None))
def test_depth(message):
    metres = decode_depth(message).at(*np.meshgrid(np.arange(16), np.arange(12)), DEPTH.shape)
    np.testing.assert_allclose(metres, np.where(DEPTH > 0, DEPTH / 1000, np.inf), atol=0.01)


def decodes_or_explains(message):
    with contextlib.suppress(PoseRosError):
        image = decode_image(message)
        assert (image.dtype, image.shape[2:]) == (np.uint8, (3,))
    with contextlib.suppress(PoseRosError):
        assert decode_depth(message).values.ndim == 2


sizes = st.integers(0, 9) | st.sampled_from([2**16, 2**31, 2**32 - 1])


@given(
    encoding=st.sampled_from([*{m.encoding: 0 for m in COLOUR + GREY}, "32FC1", "8UC2", "32SC4"]) | st.text(max_size=8),
    width=sizes, height=sizes, step=st.integers(0, 80) | sizes, big=st.integers(0, 255),
    length=st.integers(0, 800), seed=st.integers(0, 9),
)  # fmt: skip
def test_any_raw_message_decodes_or_is_explained(encoding, width, height, step, big, length, seed):
    noise = np.random.default_rng(seed).integers(0, 256, (1, length), np.uint8)
    decodes_or_explains(raw(noise, encoding, width=width, height=height, step=step, is_bigendian=big))


SOUND = [
    compressed(cv2.imencode(suffix, IMAGE[:16, :16])[1])
    for suffix in (".jpg", ".png", ".tiff", ".bmp", ".webp", ".ppm")
]


@given(
    message=st.sampled_from(SOUND + depth_messages()[3:]),
    damage=st.lists(st.tuples(st.integers(0, 60) | st.integers(0, 999), st.integers(0, 255)), max_size=4),
    length=st.none() | st.integers(0, 700),
)
def test_any_damaged_compressed_message_decodes_or_is_explained(message, damage, length):
    data = bytearray(message.data)
    for position, value in damage:
        data[position % len(data)] = value
    decodes_or_explains(compressed(data[:length], message.format))


CV_BRIDGE = """
import json, sys, numpy, cv_bridge, types
for index, fields in enumerate(json.load(sys.stdin)):
    message = types.SimpleNamespace(**fields, data=open(f"{index}.raw", "rb").read())
    try:
        numpy.save(f"{index}.npy", cv_bridge.CvBridge().imgmsg_to_cv2(message, "bgr8"))
    except cv_bridge.CvBridgeError:
        pass
"""


def test_decoding_agrees_with_cv_bridge(tmp_path):
    python = {"args": ["/usr/bin/python3", "-I", "-c", "import cv_bridge"], "env": {}, "cwd": tmp_path}
    if subprocess.run(**python, capture_output=True, check=False).returncode:
        pytest.skip("needs Debian's python3-cv-bridge")
    messages = COLOUR + GREY[:3]
    fields = [
        {key: getattr(m, key) for key in ("encoding", "width", "height", "step", "is_bigendian")} for m in messages
    ]
    for index, message in enumerate(messages):
        (tmp_path / f"{index}.raw").write_bytes(message.data)
    python["args"][-1] = CV_BRIDGE
    subprocess.run(**python, input=json.dumps(fields), text=True, check=True)
    known = {int(path.stem): np.load(path) for path in tmp_path.glob("*.npy")}
    assert {"rgb8", "bgra8", "rgb16", "mono16", "bayer_rggb8", "bayer_gbrg16", "yuv422"} <= {
        name(messages[i]) for i in known
    }
    for index, expected in known.items():
        assert np.abs(decode_image(messages[index]).astype(int) - expected).max() <= 2, name(messages[index])
