"""Pictures and LaTeX of classes and results."""
