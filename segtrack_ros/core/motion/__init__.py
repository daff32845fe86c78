"""How the picture has moved between two frames."""
