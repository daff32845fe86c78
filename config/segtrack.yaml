# The parameters of the segtrack node, with their defaults. Copy this file, and uncomment those to change.
# A value given here also overrides the preset's. The weights of docs/tuning.md may be added.
# Written by `python -m segtrack_ros.node.reference`.
/**:
  ros__parameters:
    ## Where depth comes from: the right image, the right half of the left topic's image, a depth image, a disparity
    ## image, or nowhere. (stereo, side_by_side, depth, disparity, none)
    # depth_source: "stereo"

    ## Whether the images are raw, and need rectifying; `true` and `false` work too. Outputs line up with the raw
    ## left image. (auto, yes, no)
    # rectify: "auto"

    ## Metres between the cameras. 0 reads it from the calibration. (0 to 100)
    # baseline: 0.0

    ## Metres in one unit of a depth image. 0 reads 16 bits as millimetres and floats as metres. (0 to 1000)
    # depth_scale: 0.0

    ## Take the depth image as registered to the left one, whatever its frame and CameraInfo say.
    # depth_registered: false

    ## The tracker to run: the usual one, one helped by a network, or the method of either paper. (default, deep,
    ## paper, dictionary)
    # preset: "default"

    ## Where the deep preset's network is. Empty is where `segtrack weights` puts it.
    # weights_folder: ""

    ## The ONNX Runtime provider that runs the deep preset's network.
    # provider: "CPUExecutionProvider"

    ## Configure and activate without waiting for a lifecycle manager.
    autostart: true

    ## A calibration file in place of the CameraInfo: the left camera's, or one that has both.
    # calibration_file: ""

    ## The second file, where the calibration has two.
    # right_calibration_file: ""

    ## With `compressed`, left and right images come from the /compressed topics below their names. (raw,
    ## compressed)
    # image_transport: "raw"

    ## With `compressedDepth`, depth images come from the /compressedDepth topic below their name. (raw,
    ## compressedDepth)
    # depth_transport: "raw"

    ## Reliability of the subscriptions. `auto` follows what each topic's publishers offer. (auto, reliable,
    ## best_effort)
    # reliability: "auto"

    ## Track every frame in order, as suits a bag. Otherwise frames are skipped to keep up with the camera.
    # every_frame: false

    ## With `every_frame`, the memory for frames that wait their turn. Past it the oldest is dropped. (1 to 65536)
    # backlog_megabytes: 2048

    ## Seconds by which the stamps of a left image and its right or depth image may differ. At most 0.4 of the time
    ## between frames is used. (0 to 1)
    # sync_tolerance: 0.02

    ## Seconds that a left image waits for its right or depth image before it is tracked without depth. (0 to 60)
    # sync_timeout: 0.25

    ## Seconds of past frames that are kept, so that a mark can arrive after the frame it was drawn on. (0 to 600)
    # history_seconds: 5.0

    ## The most memory that the frames of `history_seconds` may take. (1 to 65536)
    # history_megabytes: 512

    ## The id of the object whose position is published on ~/pose. 0 takes the lowest id. (0 to 255)
    # pose_id: 0

    ## A mask file that marks objects in the first frame.
    # initial_mask: ""

    ## A box X,Y,W,H that marks an object in the first frame.
    # initial_box: ""

    ## The stamp, in seconds, of the frame that those two mark. 0 is the first to arrive. (0 to 2147483648)
    # initial_stamp: 0.0

    ## The node of a `ros2 bag play --start-paused`, to be resumed once no frame can be missed.
    # paused_player: ""

    ## Seed of all random choices. (0 to 2147483647)
    # seed: 0

    ## Threads that the tracker and its libraries may use. (1 to 64)
    # threads: 2

    ## The object and its surround are resampled to the area of a square with this side. Higher is finer and slower.
    ## (64 to 1024)
    # window.side: 272

    ## Surround on each side of the object, as a share of its size. Higher bears faster changes, in less detail.
    ## (0.05 to 4)
    # window.margin: 0.36

    ## Update the models on each frame.
    # learner.incremental: true

    ## Seconds that an object stays occluded before it is lost. (0 to 600)
    # recovery.patience: 1.5

    ## How probable it must be that a find is the object, to take it up again. Higher is warier. (0.01 to 0.9999)
    # recovery.certainty: 0.92
