"""The N-tree with a fixed function: its taps, a small network, and their training."""
