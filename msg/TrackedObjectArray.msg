# Every object in one frame, in order of id.

std_msgs/Header header    # of the left image
TrackedObject[] objects
