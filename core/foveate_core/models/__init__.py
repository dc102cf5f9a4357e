"""The models, their training, and applying them to images."""
