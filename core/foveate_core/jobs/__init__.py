"""Whole tasks, shared by the window and the command line."""
