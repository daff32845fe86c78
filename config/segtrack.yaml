# The parameters of the segtrack node, with their defaults. Copy this file, and uncomment those to change.
# A value given here also overrides the preset's.
# Written by `python -m segtrack_ros.node.reference`.
/**:
  ros__parameters:
    ## Gives the defaults of the tracker's settings. (default, deep, paper, dictionary)
    # preset: "default"

    ## Where the deep preset's network is. Empty is where `segtrack weights` puts it.
    # weights_folder: ""

    ## The ONNX Runtime provider that runs that network.
    # provider: "CPUExecutionProvider"

    ## Configure and activate without waiting for a lifecycle manager.
    autostart: true

    ## Where depth comes from: the right image, a registered depth image, a disparity image, or nowhere. (stereo,
    ## depth, disparity, none)
    # depth_source: "stereo"

    ## With `compressed`, left and right images come from the /compressed topics below their names. (raw,
    ## compressed)
    # image_transport: "raw"

    ## With `compressedDepth`, depth images come from the /compressedDepth topic below their name. (raw,
    ## compressedDepth)
    # depth_transport: "raw"

    ## Rectify raw images from their CameraInfo. Outputs still line up with the raw left image.
    # rectify: false

    ## Metres between the cameras. 0 reads it from the CameraInfo. (0 to 100)
    # baseline: 0.0

    ## Reliability of the subscriptions. `auto` follows what each topic's publishers offer. (auto, reliable,
    ## best_effort)
    # reliability: "auto"

    ## Process every frame in order, for bags. Otherwise the newest frame wins.
    # every_frame: false

    ## With `every_frame`, the most that may wait to be processed. Past it the oldest is dropped. (1 to 65536)
    # backlog_megabytes: 2048

    ## Seconds by which the stamps of a pair may differ. Half a frame period is never reached, whatever this is. (0
    ## to 1)
    # sync_tolerance: 0.02

    ## Seconds that a left image waits for its partner before it is tracked alone. (0 to 60)
    # sync_timeout: 0.25

    ## Seconds of frames kept for masks that were drawn on them. (0 to 600)
    # history_seconds: 5.0

    ## The most memory that those frames may take. (1 to 65536)
    # history_megabytes: 512

    ## The object on ~/pose. 0 is the one with the lowest id. (0 to 255)
    # pose_id: 0

    ## A mask file that marks objects in the first frame.
    # initial_mask: ""

    ## A box X,Y,W,H that marks an object in the first frame.
    # initial_box: ""

    ## Seed of all random choices. (0 to 2147483647)
    # seed: 0

    ## Threads that the tracker and its libraries may use. (1 to 64)
    # threads: 2

    ## Weight of the border term. Higher gives smoother masks. (0 to 100)
    # crf.spatial: 1.0

    ## Weight of the temporal term. Higher keeps labels longer. (0 to 100)
    # crf.temporal: 0.5
