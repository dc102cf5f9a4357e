"""Pixels as pictures, for the screen and for overlays. The data never change."""
