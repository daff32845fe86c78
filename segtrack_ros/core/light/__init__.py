"""Changes of the image that are not changes of the scene: exposure, white balance and projected dots."""
