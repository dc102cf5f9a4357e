"""A small U-Net: its layers, forward and backward, and how it descends a gradient."""
