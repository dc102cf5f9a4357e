"""Learners that know samples and taps, and nothing of images."""
