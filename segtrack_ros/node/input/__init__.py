"""From the camera's topics to the tracker's frames."""
