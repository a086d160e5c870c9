"""Ways to reach a class: each finds the hypothesis of least weighted loss."""
