# Covers columns x to x + w - 1 and rows y to y + h - 1 of the left image, 0-based.
# Values may be fractional. A box with w = 0 is no box.

float64 x
float64 y
float64 w
float64 h
