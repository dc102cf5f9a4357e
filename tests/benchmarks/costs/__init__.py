"""The cases of the part `commands`. Each makes its input, and says how to time it."""
