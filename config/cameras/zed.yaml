# zed_wrapper 5.1 and later, with its default settings: the left camera and the camera's own depth.
prefix: zed/zed_node
left: rgb/color/rect/image
depth: depth/depth_registered
