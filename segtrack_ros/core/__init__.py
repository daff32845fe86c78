"""The tracker: arrays in, arrays out. Imports neither ROS nor file formats."""
