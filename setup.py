"""`pip install .` runs the same CMake build as colcon, and packs what that installs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildWithCMake(build_ext):
    def run(self) -> None:
        import ament_package  # its prefix holds the ROS 2 to build against

        ros = next(path for path in Path(ament_package.__file__).parents if (path / "share/ament_cmake").is_dir())
        build = Path(self.build_temp).resolve()
        prefix = build / "prefix"
        shutil.rmtree(build, ignore_errors=True)  # pip's build environment is new each time
        options = {
            "CMAKE_INSTALL_PREFIX": prefix,
            "CMAKE_PREFIX_PATH": ros,
            "CMAKE_BUILD_TYPE": "Release",
            "Python3_EXECUTABLE": sys.executable,
            "BUILD_TESTING": "OFF",
        }
        for arguments in (
            ["-S", ".", "-B", build, *(f"-D{name}={value}" for name, value in options.items())],
            ["--build", build, "--parallel", str(os.cpu_count())],
            ["--install", build],
        ):
            subprocess.run(["cmake", *arguments], check=True, env={**os.environ, "AMENT_PREFIX_PATH": str(ros)})
        package = next(prefix.glob("**/pose_ros/msg/__init__.py")).parents[1]
        ignored = shutil.ignore_patterns("__pycache__", "*.c")
        shutil.copytree(package, Path(self.build_lib, "pose_ros"), dirs_exist_ok=True, ignore=ignored)
        self.distribution.data_files[:] = [
            (str(path.parent.relative_to(prefix)), [str(path)])
            for pattern in ("lib/*.so", "lib/pose_ros/*", "share/**/*", "include/**/*")
            for path in prefix.glob(pattern)
            if path.is_file()
        ]


setup(
    packages=["pose_ros"],
    ext_modules=[Extension("pose_ros.msg", [])],
    data_files=[("share/ament_index/resource_index/packages", ["resource/pose_ros"])],
    cmdclass={"build_ext": BuildWithCMake},
)
