"""Tensors in, tensors out."""

# Pads every tensor of ids or positions.
PADDING = -1
