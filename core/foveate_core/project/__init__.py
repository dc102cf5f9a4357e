"""What a project holds, as immutable plain data."""
