"""Human pose for ROS 2."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence

from pose_ros.cli import benchmark, doctor, evaluate, export, label, node, quantise, run, train, wrap
from pose_ros.errors import PoseRosError

_COMMANDS = {
    "node": node, "run": run, "doctor": doctor, "benchmark": benchmark,
    "label": label, "train": train, "evaluate": evaluate, "export": export, "quantise": quantise, "wrap": wrap,
}  # fmt: skip


def main(argv: Sequence[str] | None = None) -> int:
    argv = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="pose-ros", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    split = argv.index("--ros-args") if "--ros-args" in argv else len(argv)
    arguments = parser.parse_args(argv[:split], argparse.Namespace(ros_args=argv[split:]))
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pose_ros").setLevel(logging.INFO)
    try:
        return _COMMANDS[arguments.command].run(arguments) or 0
    except BrokenPipeError:  # such as into `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (PoseRosError, OSError) as error:
        return _fail(str(error))
    except ModuleNotFoundError as error:
        needs_ros = arguments.command in ("node", "doctor")
        remedy = "source ROS 2 and the workspace" if needs_ros else "install the extra: pip install '.[train]'"
        return _fail(f"{arguments.command} needs {error.name}; {remedy}")
    except KeyboardInterrupt:
        return 0 if arguments.command == "node" else 130


def _fail(message: str) -> int:
    print(f"pose-ros: {message}", file=sys.stderr)
    return 1
