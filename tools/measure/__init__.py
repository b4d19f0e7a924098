"""How quick the emulator is, and how close its cycles are to those of real chips."""
