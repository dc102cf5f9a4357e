"""What follows the user's work as it goes on: state that a window shows, but does not hold."""
