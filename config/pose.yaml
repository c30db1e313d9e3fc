# The defaults. Copy this file, edit it, and pass it as params_file:=...
# /** applies it whatever the node's name and namespace.
/**:
  ros__parameters:
    # An Image or CompressedImage topic. auto takes the only colour camera.
    image_topic: "auto"
    # Depth that is aligned to the image; auto, or none.
    depth_topic: "auto"
    # The image's calibration; auto, or none.
    camera_info_topic: "auto"
    # A webcam's index or device, a video, a photo or a folder, in place of image_topic.
    source: ""
    # Degrees clockwise that make the image upright. (one of 0, 90, 180, 270)
    rotation: 0
    # Seconds without a frame before the node is blind. (from 0.1 to 60.0)
    source_timeout: 0.7
    # Seconds between stamps of an image and its depth. (from 0.0 to 0.5)
    depth_tolerance: 0.02
    # Queue frames and skip none, for repeatable replay.
    every_frame: false
    # auto, the name of a shipped model, or the path of an ONNX file.
    model: "auto"
    # The person detector, chosen in the same way as the model.
    detector: "auto"
    # Only auto falls back from TensorRT to ONNX Runtime. (one of auto, tensorrt, onnxruntime)
    backend: "auto"
    # For ONNX Runtime. 0 takes one per core, up to four. (from 0 to 64)
    threads: 0
    # The least score of a person. Raise it for fewer false ones. (from 0.0 to 1.0)
    min_score: 0.4
    # Of more, the nearest are kept. (from 1 to 100)
    max_people: 20
    # Most seconds between looks for newcomers. (from 0.0 to 5.0)
    detect_period: 0.28
    # Steady the joints over time.
    smoothing: true
    # The tf frame of positions and velocities. Empty is the image's frame.
    target_frame: ""
    # The tf frame to measure separation from. Empty is the image's frame.
    separation_frame: ""
    # Broadcast a tf frame per person.
    publish_tf: false
    # Seconds for which a gesture must be held. (from 0.0 to 10.0)
    gesture_hold: 0.4
    # How a person becomes the target. (one of service, nearest, raised_hand)
    target_lock: "service"
    # Also publish REP-155 topics under /humans/bodies. Needs hri_msgs.
    ros4hri: false
    # Configure and activate without a lifecycle manager.
    autostart: true
