"""The commands that measure a class."""
