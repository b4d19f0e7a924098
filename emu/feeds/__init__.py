"""Where a core's instructions come from: its own code compiled to Python, or a stream from outside."""
