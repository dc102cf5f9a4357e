"""Everything that Foveate does without a window."""
