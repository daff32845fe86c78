"""The node `segtrack_bridge`: vision_msgs and TF, which the tracker's node does without."""
