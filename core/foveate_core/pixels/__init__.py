"""Pixels and places in them: boxes, stacks, runs and images, as immutable plain data."""
