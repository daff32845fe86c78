"""From a window's pixels to a mask: Roscher et al.'s method, then a decision for each pixel."""
