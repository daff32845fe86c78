"""What earlier frames say about each pixel of a window. Each cue gives H x W log-odds."""
