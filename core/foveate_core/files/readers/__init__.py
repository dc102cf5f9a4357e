"""One reader for each family of image formats. Each reads headers first, and pixels on demand."""
