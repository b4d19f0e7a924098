"""One module for each command, named after it. Each exposes `command`, a click command."""
