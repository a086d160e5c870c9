"""How large a refutation may grow. Past these, a certificate has the witness side alone."""

from dims.run import Stopped

MAX_PROOF_SIZE = 3_000_000  # numbers, counting a set of rows as one per 128 rows
MAX_PROOF_TESTS = 200_000_000  # tests of a split against a set of rows, left to the checker
MAX_TABLE_BITS = 1 << 30  # sets of rows that the prover, and so the checker, holds at once


class Outgrown(Stopped):
    def __init__(self) -> None:
        super().__init__("the size limit of a proof")


def most_row_sets(rows: int) -> int:
    """How many sets of rows fit; each has some overhead."""
    return MAX_TABLE_BITS // (rows + 256)
