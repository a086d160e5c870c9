"""Typed inequalities between the measures of a class, and how they are decided rigorously."""
