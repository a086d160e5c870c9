import shutil
import string
import subprocess

import numpy as np
import pytest

import dims
from dims import families
from dims.draw import latex, to_latex

NAMES = ["<b>", "$x_1$", "50%", "=1+1", "[1]", "*", r"\input{x}", "a&b#c", "--", "x\ny", "é 中"]

needs_tex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="TeX is not installed"
)


def compiled(body, folder, preamble=""):
    """The text of the PDF, without spaces, and the log."""
    start = rf"\documentclass{{article}}\usepackage{{{latex.PACKAGES}}}\pagestyle{{empty}}"
    source = "\n".join([start, preamble, r"\begin{document}", body, r"\end{document}"])
    (folder / "handout.tex").write_text(source, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "handout.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, errors="replace", timeout=120)
    assert run.returncode == 0, run.stdout[-2000:]
    text = subprocess.check_output(["pdftotext", "-raw", "handout.pdf", "-"], cwd=folder)
    return "".join(text.decode().split()), run.stdout


@needs_tex
def test_every_kind_compiles_filled_in_and_blank(tmp_path):
    named = dims.HypothesisClass(np.tri(len(NAMES)), NAMES, NAMES)
    real = families.monotone(3, 4)
    things = [
        named,
        dims.vc(named),
        dims.littlestone(named),
        dims.eluder(named),
        dims.growth(named),
        dims.fat(real, "1/2"),
        dims.sfat(real, "1/4"),
        [dims.profile(real, "fat"), dims.profile(real, "sfat")],
        dims.littlestone(families.intervals(9)),
        dims.littlestone(families.cube(7)),
        np.random.default_rng(0).random((50, 50)),
        np.zeros((0, 0)),
    ]
    body = "\n\n".join(to_latex(thing, blank=blank) for thing in things for blank in (False, True))
    text, log = compiled(body, tmp_path)
    for name in ["<b>", "50%", "=1+1", "[1]", r"\input{x}", "a&b#c", "--", r"x\ny", "[U+4E2D]"]:
        assert name in text
    assert "Overfull" not in log


@needs_tex
def test_every_character_compiles_and_ascii_reads_back(tmp_path):
    everything = " ".join(map(chr, [*range(0x400), *range(0x2000, 0x2300)]))
    body = latex.escape(string.punctuation) + "\n\n" + latex.escape(everything)
    compiled(body, tmp_path)
    text, _ = compiled(body, tmp_path, r"\usepackage[T1]{fontenc}")
    assert text.startswith(string.punctuation)


def test_a_blank_tree_has_its_shape_and_no_names():
    result = dims.littlestone(families.intervals(4))
    filled, blank = to_latex(result), to_latex(result, blank=True)
    assert filled.count(r"\node") == blank.count(r"\node") == blank.count("{};") == 15
    assert "{empty}" in filled


def test_a_profile_table_lists_each_step():
    rows = [[0], [1], [2], [3]]
    table = to_latex([dims.profile(rows, "fat"), dims.profile(rows, "sfat")])
    values = [line.split(" & ")[1:] for line in table.splitlines() if " & " in line]
    assert values == [["fat", r"sfat \\"], ["1", r"2 \\"], ["1", r"1 \\"], ["0", r"0 \\"]]
