# A D405 under realsense2_camera up to 4.57.3, which names its colour topic as it does the depth sensor's.
advice: Start the camera's driver with align_depth.enable:=true enable_sync:=true
prefix: camera/camera
left: color/image_rect_raw
depth: aligned_depth_to_color/image_raw
