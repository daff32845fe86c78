"""One object from frame to frame. Each kind of track has one `step`, which reads as its method."""
