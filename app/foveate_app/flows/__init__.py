"""What commands do: ask the user, run a job of the core, and put its result in the document."""
