"""Plumbing that every tool uses: text, numbers, files and the terminal."""
