"""Segmenting files and folders into images, tables and a report."""
