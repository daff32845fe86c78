# realsense2_camera 4.55: the grey stereo pair.
# Start it with enable_infra1:=true enable_infra2:=true.
prefix: camera/camera
left: infra1/image_rect_raw
right: infra2/image_rect_raw
