"""SCMMO and its variants: extra-trees on square windows."""
