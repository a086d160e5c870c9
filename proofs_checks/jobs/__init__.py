"""Long computations as deterministic shards, with progress and checkpoints, on any executor."""

from proofs_checks.jobs.job import Job, JobOptions
from proofs_checks.jobs.pauses import pause_point

__all__ = ["Job", "JobOptions", "pause_point"]
