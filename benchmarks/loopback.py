"""Keeps a benchmark's ROS traffic on this machine."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PROFILE = Path(__file__).parents[1] / "config/fastdds_large_images.xml"
_UDP, _LOOPBACK = "<type>UDPv4</type>", "<interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>"


@contextmanager
def private_domain(number: int) -> Iterator[dict[str, str]]:
    """Yields the variables that give a camera driver the shipped DDS profile, held to loopback too."""
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID=str(number))
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    with tempfile.NamedTemporaryFile("w", suffix=".xml") as profile:
        print(_PROFILE.read_text().replace(_UDP, _UDP + _LOOPBACK), file=profile, flush=True)
        yield {"FASTRTPS_DEFAULT_PROFILES_FILE": profile.name}
