"""An experiment, a figure and a verdict for each theorem of the talk and the lecture."""

from proofs_checks.report.building import Report, reproduce

__all__ = ["Report", "reproduce"]
