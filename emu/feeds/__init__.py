"""The scalar unit: a kernel's code, compiled to a Python generator."""
