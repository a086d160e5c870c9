"""The notebooks in examples/ run in a real kernel, and their own assertions hold."""

from pathlib import Path

import nbclient
import nbformat
import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.mark.parametrize("name", ["four_dimensions", "testing_a_conjecture", "auction_to_ftpl"])
def test_the_notebook_runs_and_shows_pictures(name, tmp_path):
    notebook = nbformat.read(EXAMPLES / f"{name}.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    # A display that fails leaves an error among the outputs, and does not stop the run.
    assert not [output for output in outputs if output.output_type == "error"]
    assert {"text/html", "image/png"} <= {kind for out in outputs for kind in out.get("data", ())}
