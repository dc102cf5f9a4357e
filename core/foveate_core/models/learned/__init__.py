"""The learned N-tree, which finds the objects of counted classes and tells them apart."""
