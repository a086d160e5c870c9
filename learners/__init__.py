"""Online learners, their oracles and adversaries."""
