"""The ROS 2 nodes and tools. Modules that need no ROS import none."""
