"""Hazards, found by happens-before and so whatever the timing."""
