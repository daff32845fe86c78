# realsense2_camera 4.55 to 4.58: the grey stereo pair.
advice: >-
  Start the camera's driver with enable_infra1:=true enable_infra2:=true, and switch its projector off, whose dots
  do not move with the object: ros2 param set {prefix} depth_module.emitter_enabled 0
prefix: camera/camera
left: infra1/image_rect_raw
right: infra2/image_rect_raw
