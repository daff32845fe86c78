"""From a right image or a depth image to the object's place in metres."""
