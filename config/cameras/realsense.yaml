# realsense2_camera 4.55: colour and the camera's own depth.
# Start it with align_depth.enable:=true enable_sync:=true.
prefix: camera/camera
left: color/image_raw
depth: aligned_depth_to_color/image_raw
