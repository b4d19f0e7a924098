"""Runs ops on memory: it moves and computes their data, and carries the taints of undefined bytes along."""
