"""From requests to tracked objects."""
