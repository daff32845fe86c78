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

    ## The whole tracker, or one paper's method alone. (combined, segmentation, dictionary)
    # method: "combined"

    ## Seed of all random choices. (0 to 2147483647)
    # seed: 0

    ## Threads that the tracker and its libraries may use. (1 to 64)
    # threads: 2

    ## The window has this many pixels squared. Higher is finer and slower. (64 to 1024)
    # window.side: 272

    ## Surround on each side, as a share of the object's mean side. (0.05 to 4)
    # window.margin: 0.36

    ## Most magnification of a small object's window. (0.25 to 8)
    # window.zoom: 1.2

    ## With n objects, each window has n to the power minus this of the area. (0 to 1)
    # window.sharing: 0.7

    ## Share of that area where there is depth, which makes up for detail. (0.1 to 1)
    # window.with_depth: 0.55

    ## Segment the whole image instead of a window.
    # window.whole_image: false

    ## Dense inverse search, or the paper's far slower TV-L1. (dis, tvl1)
    # flow.method: "dis"

    ## First search for large shifts of the object and of the background.
    # flow.search: true

    ## Times that the window is halved for the flow. Higher is coarser and faster. (0 to 2)
    # flow.level: 1

    ## Side of a flow patch, at that level. (4 to 12)
    # flow.patch: 8

    ## Step between flow patches. Lower is finer and slower. (1 to 4)
    # flow.stride: 4

    ## Gradient steps for each flow patch. (1 to 100)
    # flow.descent: 7

    ## Variational refinements of the flow. Higher is smoother and slower. (0 to 20)
    # flow.refinements: 0

    ## Grid interval g, in window pixels. (3 to 64)
    # superpixels.spacing: 7

    ## Weight w_S of position against colour. Higher is more regular. (1 to 200)
    # superpixels.compactness: 12.0

    ## SLIC iterations a frame, from the tracked seeds. (1 to 20)
    # superpixels.iterations: 1

    ## Lambda. Higher gives smoother, less certain models. (1e-05 to 1)
    # learner.regularisation: 0.0003

    ## Most import vectors of a view. (2 to 512)
    # learner.import_vectors: 48

    ## Candidates for import vectors in each update. (1 to 512)
    # learner.candidates: 16

    ## Most import vectors added in one step. (1 to 64)
    # learner.additions: 6

    ## New training vectors a frame. (8 to 4096)
    # learner.samples: 160

    ## Least posterior of a superpixel that becomes training data. (0.5 to 0.9999)
    # learner.confidence: 0.8

    ## Which training vectors go: by chance, or by Cook's distance. (random, cook)
    # learner.forget: "random"

    ## Frames between two updates at 30 Hz; twice that with three objects or more. (1 to 64)
    # learner.interval: 2

    ## Update the models on each frame.
    # learner.incremental: true

    ## Exponent of the view of RGB, HSV and Lab; 0 leaves it out. (0 to 10)
    # views.colour: 0.45

    ## Exponent of the view of lightness and texture, which takes the colour view's place in grey images; 0 leaves
    ## it out. (0 to 10)
    # views.texture: 0.7

    ## Exponent of the view of colour and place within the object; 0 leaves it out. (0 to 10)
    # views.layout: 0.35

    ## Exponent of the view of disparity; 0 leaves it out. (0 to 10)
    # views.depth: 0.5

    ## Exponent of the view of a pretrained network's features; 0 leaves it out. (0 to 10)
    # views.network: 0.0

    ## Exponent of the view of mean optical flow; 0 leaves it out. (0 to 10)
    # views.flow: 0.0

    ## Exponent of the view of position; 0 leaves it out. (0 to 10)
    # views.position: 0.0

    ## Weight w of the previous posterior, carried by the flow. (0 to 10)
    # prior.flow: 0.05

    ## How much of w is lost where the flow joins unlike colours. (0 to 10)
    # prior.mismatch: 0.15

    ## Weight of the labels of like colours nearby in the previous frame. (0 to 10)
    # prior.votes: 0.38

    ## Weight of moving with the object and not with the background. (0 to 10)
    # prior.motion: 0.7

    ## Weight of differing from the background that was seen there. (0 to 10)
    # prior.backdrop: 0.85

    ## Weight of the labels that a match with the marked frame gives. (0 to 10)
    # prior.keyframe: 1.3

    ## Penalty for distance from the carried mask: the soft part of P_B. (0 to 100)
    # prior.distance: 0.4

    ## Penalty for lying outside the expected box. (0 to 100)
    # prior.outside: 0.9

    ## P_B is zero this far outside the expected box, in its mean sides. (0 to 100)
    # prior.box: 10.0

    ## Weight of the object's usual shape. (0 to 10)
    # prior.shape: 0.22

    ## Penalty for not being at the object's depth. (0 to 10)
    # prior.depth: 1.0

    ## Added to every superpixel's log-odds. Higher gives larger masks. (-10 to 10)
    # prior.bias: -0.15

    ## Weight of the border term. Higher gives smoother masks. (0 to 100)
    # crf.spatial: 0.3

    ## Weight of the temporal term. Higher keeps labels longer. (0 to 100)
    # crf.temporal: 0.1

    ## Relative colour difference that halves a border's cost; 0 for none. (0 to 100)
    # crf.contrast: 0.5

    ## Decide each pixel, instead of each superpixel.
    # pixels.refine: true

    ## Weight of the pixel's superpixel. (-10 to 10)
    # pixels.superpixel: 0.27

    ## Weight of the pixel's previous posterior. (-10 to 10)
    # pixels.flow: 0.04

    ## How much of that is lost where the flow joins unlike colours. (-10 to 10)
    # pixels.mismatch: 0.1

    ## Weight of like colours nearby in the previous frame. (-10 to 10)
    # pixels.votes: 0.3

    ## Penalty for a pixel that is not at the object's depth. (-10 to 10)
    # pixels.depth: 0.8

    ## Weight of moving with the object and not with the background. (-10 to 10)
    # pixels.motion: 0.6

    ## Weight of differing from the background that was seen there. (-10 to 10)
    # pixels.backdrop: 1.1

    ## Weight of the labels that a match with the marked frame gives. (-10 to 10)
    # pixels.keyframe: 1.6

    ## Weight of the pixel's own colour. (-10 to 10)
    # pixels.palette: 0.35

    ## Added to every pixel's log-odds. Higher gives larger masks. (-10 to 10)
    # pixels.bias: -0.5

    ## Weight of the pixel's own evidence when it is smoothed. (-10 to 10)
    # pixels.own: 0.6

    ## Weight of its neighbours of like colour. Higher is smoother. (-10 to 10)
    # pixels.neighbours: 0.6

    ## Seconds that an object stays occluded before it is lost. (0 to 600)
    # recovery.patience: 1.5

    ## Confidence needed to take the object up again. Higher is warier. (0.01 to 0.9999)
    # recovery.certainty: 0.92

    ## Weight of each learned frame in the filter. Higher adapts sooner and drifts sooner. (0 to 1)
    # correlation.learning_rate: 0.03

    ## The same for the colour histograms. (0 to 1)
    # correlation.colour_learning_rate: 0.08

    ## The same for the filters that measure scale and aspect ratio. (0 to 1)
    # correlation.size_learning_rate: 0.05

    ## Share of a measured change of aspect ratio that is applied. 0 keeps the ratio. (0 to 1)
    # correlation.aspect_gain: 0.3

    ## The dictionaries to learn. With none, the templates are fixed. (short, middle, long)
    # dictionary.lifespans: ["short", "middle", "long"]

    ## Templates in each dictionary. More hold more poses. (1 to 64)
    # dictionary.atoms: 8

    ## Patches learned from each frame. (1 to 64)
    # dictionary.samples: 4

    ## Weight of the L1 term. Higher uses fewer templates. (0 to 0.5)
    # dictionary.sparsity: 0.05

    ## Particles weighed in each frame (dictionary preset). (20 to 10000)
    # dictionary.particles: 400

    ## Weight of the reconstruction error in the likelihood (dictionary preset). (0 to 1000)
    # dictionary.generative: 20.0

    ## Weight of the classifier's score in the likelihood (dictionary preset). (0 to 1000)
    # dictionary.discriminative: 30.0

    ## Deviation of the object's step in 1/30 s, in object sizes (dictionary preset). (0.01 to 2)
    # dictionary.motion: 0.2
