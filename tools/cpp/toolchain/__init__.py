"""From source files to executables, with the host's g++."""
