"""Check ROS, cameras, calibration, depth, the back end and the power mode, and say how to fix each problem."""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seconds", type=float, default=2.0, help="how long to listen")


def run(arguments: Namespace) -> int:
    from pose_ros.checkup import check_backend, check_power_mode, check_ros

    findings = [check_ros(), check_backend(), *check_power_mode()]
    if not findings[0].fix:
        from pose_ros.ros.camera_checkup import check_cameras

        findings += check_cameras(arguments.seconds, arguments.ros_args)
    for finding in findings:
        print(f"[{'FIX' if finding.fix else ' ok'}] {finding.subject}: {finding.text}")
        if finding.fix:
            print(f"      {finding.fix}")
    return int(any(finding.fix for finding in findings))
