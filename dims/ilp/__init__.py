"""CP-SAT models, and the one place that solves them."""
