import pytest
from hypothesis import HealthCheck, settings

from proofs_checks.cli import root

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _compiling_was_announced():
    """The notice comes once in a process, so it would land in whichever test first compiles."""
    root._announce_compiling()
