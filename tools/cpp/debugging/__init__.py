"""What the debugger needs of a C++ kernel: a launch that starts afresh, and its lines."""
