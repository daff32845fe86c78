# Any stereo pair, rectified by stereo_image_proc.launch.py.
prefix: ""
left: left/image_rect_color
right: right/image_rect_color
