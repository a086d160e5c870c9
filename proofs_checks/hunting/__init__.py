"""Searches over classes on a grid of values: counterexamples, examples, maxima and the census."""
