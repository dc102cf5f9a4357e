"""From what a model predicts to objects and their figures."""
