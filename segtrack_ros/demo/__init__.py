"""The built-in stereo scene, for trying the tracker without a camera."""
