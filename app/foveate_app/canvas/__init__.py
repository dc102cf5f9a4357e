"""The image on screen, and painting on it."""
