"""One BGR image as each kind of camera would send it."""

import cv2
import numpy as np
from robot import raw
from sensor_msgs.msg import CompressedImage

BAYER = ("rggb", "bggr", "gbrg", "grbg")


def compressed(data, format="jpeg"):
    message = CompressedImage(format=format)
    message.header.frame_id = "camera"
    message.data.frombytes(bytes(data))
    return message


def mosaic(image, pattern):
    pixels = np.empty(image.shape[:2], image.dtype)
    for index, colour in enumerate(pattern):
        pixels[index // 2 :: 2, index % 2 :: 2] = image[index // 2 :: 2, index % 2 :: 2, "bgr".index(colour)]
    return pixels


def padded(message, extra=10):
    rows = np.frombuffer(message.data, np.uint8).reshape(-1, message.step)
    if message.encoding == "nv24":  # its chroma rows are two steps long
        chroma = np.pad(rows[message.height :].reshape(message.height, -1), ((0, 0), (0, 2 * extra)))
        rows = np.vstack([np.pad(rows[: message.height], ((0, 0), (0, extra))), chroma.reshape(2 * message.height, -1)])
    else:
        rows = np.pad(rows, ((0, 0), (0, extra)), constant_values=77)
    return raw(rows, message.encoding, height=message.height, width=message.width, is_bigendian=message.is_bigendian)


def colour_messages(image):
    height = len(image)
    blue, green, red = image.transpose(2, 0, 1).astype(float)
    y = 16 + 0.257 * red + 0.504 * green + 0.098 * blue
    u, v = 128 - 0.148 * red - 0.291 * green + 0.439 * blue, 128 + 0.439 * red - 0.368 * green - 0.071 * blue
    y, u, v = (plane.round().astype(np.uint8) for plane in (y, u, v))
    shared = np.dstack([u[:, ::2], v[:, ::2]]).reshape(y.shape)
    rgb, alpha = image[..., ::-1], np.full_like(y, 255)
    layouts = {"bgr": image, "rgb": rgb, "bgra": np.dstack([image, alpha]), "rgba": np.dstack([rgb, alpha])}
    layouts |= {f"bayer_{pattern}": mosaic(image, pattern) for pattern in BAYER}
    return [
        *(raw(pixels, f"{name}8") for name, pixels in layouts.items()),
        *(raw(pixels.astype("<u2") * 257, f"{name}16") for name, pixels in layouts.items()),
        raw((image.astype("u2") * 256).astype(">u2"), "16UC3", is_bigendian=1),
        raw(image, "8UC3"),
        raw(layouts["bgra"], "8UC4"),
        raw(image.astype("f4") / 255, "32FC3"),
        *(raw(np.dstack([shared, y]), name) for name in ("yuv422", "uyvy")),
        *(raw(np.dstack([y, shared]), name) for name in ("yuv422_yuy2", "yuyv")),
        raw(np.vstack([y, shared[::2]]), "nv12", height=height),
        raw(np.vstack([y, np.dstack([v[::2, ::2], u[::2, ::2]]).reshape(height // 2, -1)]), "nv21", height=height),
        raw(np.vstack([y, np.dstack([u, v]).reshape(2 * height, -1)]), "nv24", height=height),
    ]


def grey_messages(image):
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    wide = grey.astype("u2")
    return [
        raw(grey, "mono8"),
        raw(grey, "8UC1"),
        raw(wide * 257, "mono16"),
        raw(wide * 4, "mono16"),
        raw((wide * 16).astype(">u2"), "16UC1", is_bigendian=1),
        raw(7000 + wide * 3, "mono16"),
        raw((wide.astype("i2") - 128) * 8, "16SC1"),
        raw(grey / 255, "64FC1"),
    ]
