"""What the launch files start. Only `description` and `camera_frame` need ROS."""
