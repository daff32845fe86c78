"""Running the node, and playing its camera and its user."""
