"""Feature groups, each with its own import vector machine.

A view is a module here, named by an entry of `ViewWeights`, that has:

- `features(observation)`: K x D float32, scaled so that a distance of 1 is the kernel's width. A row of NaN says
  that the view knows nothing of that superpixel; None, nothing of this frame.
- `MEMORY`: how many frames' worth of training vectors it keeps.
- `PERMANENT`: whether the first frame's training vectors stay for ever.
"""
