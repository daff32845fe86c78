# depthai_ros_driver with its default settings: colour and the depth aligned to it.
# Version 3, the only one on Kilted, removes the distortion on the camera, and has no image_rect.
prefix: oak
left: rgb/image_raw
depth: stereo/image_raw
humble: {left: rgb/image_rect}
jazzy: {left: rgb/image_rect}
