"""Evidence for both bounds of a result, in a form that `proofs_checks.checker` verifies."""

from dims.certificates.certificate import Certificate

__all__ = ["Certificate"]
