"""Runs a built program: its host on the computer, and its launches on the emulator."""
