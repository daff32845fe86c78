"""What the node and recordings share: calibration, rectification, image decoding and pairing. Imports no ROS."""
