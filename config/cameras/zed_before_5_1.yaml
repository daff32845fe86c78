# zed_wrapper before 5.1, which renamed the image topics.
prefix: zed/zed_node
left: rgb/image_rect_color
depth: depth/depth_registered
