"""Figures from segmentations."""
