"""Arithmetic to the bit: what the families compute with."""
