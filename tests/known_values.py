"""The values of tests/cases that have certificates, as test parameters."""

import json
from pathlib import Path

import pytest

import dims
from dims.measures import MEASURES
from dims.run import CERTIFIED

CASES = Path(__file__).parent / "cases"


def known_values(keep):
    """Parameters (measure, arguments, value), for which `keep(file name, measure, class)`."""
    for name, values in json.loads((CASES / "answers.json").read_text()).items():
        hypothesis_class = dims.read(CASES / name)
        for key, value in values.items():
            measure, *alpha = key.split("@")
            if measure in CERTIFIED and keep(name, measure, hypothesis_class):
                arguments = (hypothesis_class, *alpha)
                yield pytest.param(MEASURES[measure], arguments, value, id=f"{name}-{key}")
