"""Images, masks, exports and the project file on disk."""
