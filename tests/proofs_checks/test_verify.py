import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array

import dims
from proofs_checks.cli import main

SAMPLES = Path(__file__).parent / "certificates_v1"
CLASS = "a,b,c\n0,0,0\n1,0,0\n1,1,0\n1,1,1\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("class.csv").write_text(CLASS)

    def run(*arguments):
        capsys.readouterr()
        status = main(list(map(str, arguments)))
        return status, "".join(capsys.readouterr())

    assert run("vc", "class.csv", "--certificate", "c.json")[0] == 0
    return run


def test_exit_codes_and_json(run):
    assert run("verify", "c.json") == (0, "verified both bounds: vc = 1\n")
    status, text = run("verify", SAMPLES / "witness_only.json", "--json")
    assert (status, json.loads(text)["lower"], json.loads(text)["upper"]) == (3, 2, None)
    status, text = run("verify", "class.csv", "--json")
    assert (status, json.loads(text)["verdict"]) == (1, "rejected")
    assert run("verify", "absent.json")[0] == run("verify", "c.json", "--time-limit", "nan")[0] == 2


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (CLASS, 0),
        ("a,b,c\n1,1,1\n1,0,0\n1,1,0\n0,0,0\n1,1,1\n", 0),
        ("c,a,b\n0,0,0\n0,1,0\n0,1,1\n1,1,1\n", 0),
        (CLASS.replace("a,b,c", "x,y,z"), 0),
        (CLASS.replace("1,1,1", "0,1,0"), 1),
        (CLASS + "0,1,0\n", 1),
        (CLASS.replace("1", "2"), 1),
    ],
)
def test_the_certificate_must_be_about_the_class(run, text, status):
    Path("given.csv").write_text(text)
    found, printed = run("verify", "c.json", "given.csv")
    assert found == status
    assert ("about another class" if status else "about this class") in printed


@pytest.mark.parametrize("given", [[], ["class.csv"]])
def test_a_result_is_told_apart_from_a_certificate(run, given):
    Path("result.json").write_text(run("vc", "class.csv", "--json")[1])
    status, text = run("verify", "result.json", *given)
    assert status == 1
    assert "--certificate OUT writes one" in text


def test_sparse_and_dense_forms_of_a_class_match(run):
    rows = 1 - np.eye(4, dtype=int)
    dims.vc(csr_array(rows - 1), proof=True).certificate.write("sparse.json")
    np.save("same.npy", rows - 1)
    np.save("other.npy", -np.tri(4, dtype=int))
    assert run("verify", "sparse.json", "same.npy")[0] == 0
    assert run("verify", "sparse.json", "other.npy")[0] == 1


@pytest.mark.parametrize(
    ("root", "status", "said"),
    [("b", 3, "littlestone >= 2"), ("c", 1, "path 'c = 1', 'c = 0'"), ("\x1b[2J", 1, r"'\x1b[2J'")],
)
def test_a_students_tree(run, root, status, said):
    homework = {
        "format": "shatterkit-certificate",
        "version": 1,
        "claim": {"measure": "littlestone", "lower": 2},
        "witness": {"point": root, "below": {"point": "a"}, "above": {"point": "c"}},
    }
    Path("tree.json").write_text(json.dumps(homework))
    found, printed = run("verify", "tree.json", "class.csv")
    assert found == status
    assert said in printed
    assert run("verify", "tree.json")[0] == 2


def test_verify_imports_no_engine(run):
    script = (
        "import sys; from proofs_checks.cli import main;"
        "assert main(['verify', 'c.json', 'class.csv']) == 0;"
        "assert not {'numba', 'ortools'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_an_empty_class_argument_is_not_taken_as_left_out(run):
    assert run("verify", "c.json", "")[0] == 2
