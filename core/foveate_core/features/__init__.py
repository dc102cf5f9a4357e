"""From raw pixels to the planes that models tap."""
