"""Whether a mask is the object, and where to look when it is not."""
