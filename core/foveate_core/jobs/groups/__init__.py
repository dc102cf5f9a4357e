"""Which sample each image is of, from its name and a sample sheet."""
