# depthai_ros_driver 2.10, camera.launch.py with its default settings: colour and the depth aligned to it.
prefix: oak
left: rgb/image_rect
depth: stereo/image_raw
