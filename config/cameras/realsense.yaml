# realsense2_camera 4.55 to 4.58: colour and the camera's own depth.
advice: Start the camera's driver with align_depth.enable:=true enable_sync:=true
prefix: camera/camera
left: color/image_raw
depth: aligned_depth_to_color/image_raw
