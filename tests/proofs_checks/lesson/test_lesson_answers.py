"""The answers stored in a lesson page, against the literal definitions."""

import json
import re
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dims
from proofs_checks.cli import main
from proofs_checks.lesson import lesson, page, shattering


def data_of(rows, activity):
    text = lesson(rows, activities=[activity])
    return json.loads(re.search('type="application/json">(.*?)</script>', text)[1])[activity]


def classes(values, most_points=4, most_rows=14):
    def with_points(count):
        row = st.tuples(*[st.integers(0, values - 1)] * count)
        return st.lists(row, min_size=2, max_size=most_rows, unique=True)

    return st.integers(1, most_points).flatmap(with_points)


def subsets(count):
    return [points for size in range(1, count + 1) for points in combinations(range(count), size)]


def is_shattered(rows, points, alpha):
    def shows_every_pattern(lows):
        sides = [
            [(r[x] >= v + alpha) - (r[x] <= v) for x, v in zip(points, lows, strict=True)]
            for r in rows
        ]
        return len({tuple(side) for side in sides if all(side)}) == 2 ** len(points)

    return any(map(shows_every_pattern, product(*({row[x] for row in rows} for x in points))))


def page_says_shattered(sets, points, stop):
    parts = [answer for answer in sets if set(answer["points"]) <= set(points)]
    own = [answer for answer in parts if len(answer["points"]) == len(points)]
    return (own or [answer for answer in parts if answer["reach"] <= stop])[0]["reach"] > stop


@given(classes(2, most_points=5, most_rows=24))
@settings(max_examples=30)
def test_binary_answers(rows):
    data = data_of(rows, "shatter")
    for points in subsets(len(rows[0])):
        assert page_says_shattered(data["sets"], points, 0) == is_shattered(rows, points, 1)
    for answer in data["sets"]:
        shown = [tuple(row[x] for x in answer["points"]) for row in rows]
        patterns = product((0, 1), repeat=len(answer["points"]))
        assert answer["rows"] == [shown.index(p) if p in shown else -1 for p in patterns]
    assert len(data["scales"][0]["largest"]) == dims.vc(rows).value


@given(classes(6, most_points=3).filter(lambda rows: len(np.unique(rows)) > 2))
@settings(max_examples=30)
def test_answers_at_every_scale(rows):
    data = data_of(rows, "shatter")
    for stop, scale in enumerate(data["scales"]):
        alpha = Fraction(scale["text"])
        assert len(scale["largest"]) == dims.fat(rows, alpha).value
        assert scale["sfat"] == dims.sfat(rows, alpha).value
        for points in subsets(len(rows[0])):
            said = page_says_shattered(data["sets"], points, stop)
            assert said == is_shattered(rows, points, alpha)
        for answer in data["sets"]:
            levels = [Fraction(level["text"]) for level in answer["levels"]]
            for pattern, signs in enumerate(product((-1, 1), repeat=len(levels))):
                sides = list(zip(answer["points"], levels, signs, strict=True))
                clear = [all(e * (r[x] - s) >= alpha / 2 for x, s, e in sides) for r in rows]
                is_shown = answer["reaches"][pattern] > stop
                assert clear[answer["rows"][pattern]] if is_shown else not any(clear)
    assert not data["scales"][-1]["largest"]


@given(classes(3, most_points=5))
@settings(max_examples=30)
def test_structure_answers(rows):
    data = data_of(rows, "structure")
    structures = []
    for points in subsets(len(rows[0])):
        mask = sum(1 << x for x in points)
        found = [pair for text, *pair in data["agreements"] if int(text, 16) & mask == mask]
        equal = [
            [a, b]
            for a, b in combinations(range(len(rows)), 2)
            if all(rows[a][x] == rows[b][x] for x in points)
        ]
        assert sum(count for *_, count in found) == len(equal)
        assert all(pair in equal for *pair, _ in found)
        structures += [] if equal else [list(points)]
    assert data["best"] in structures
    assert data["lower"] == len(data["best"]) == len(structures[0])


@given(classes(2, most_points=5, most_rows=20) | classes(3))
@settings(max_examples=40)
def test_the_adversary_is_optimal_from_every_position(rows):
    @cache
    def mistakes(members):
        """The minimax value: the adversary picks a point, the learner a label."""
        best = 0
        for x in range(len(rows[0])):
            labels = {rows[i][x] for i in members}
            if len(labels) > 1:
                left = {y: mistakes(tuple(i for i in members if rows[i][x] == y)) for y in labels}
                best = max(best, min(max((y != p) + left[y] for y in labels) for p in labels))
        return best

    positions = data_of(rows, "game")
    codes = dims.HypothesisClass(rows).codes
    assert len(positions[0]["rows"]) == len(rows)
    for position in positions:
        assert position["dimension"] == mistakes(tuple(position["rows"]))
        for prediction in position.get("choices", ()):
            reply = next(r for r in position["replies"] if r["label"] != prediction)
            agreeing = [
                i for i in position["rows"] if codes[i, position["point"]] == reply["label"]
            ]
            assert positions[reply["next"]]["rows"] == agreeing
            assert 1 + mistakes(tuple(agreeing)) >= position["dimension"]


def test_text_labels_leave_out_shattering():
    rows = [["a", "b"], ["c", "b"], ["c", "d"]]
    assert re.findall('<section id="(.*?)"', lesson(rows)) == ["structure", "game"]
    with pytest.raises(dims.InputError, match="needs numbers"):
        lesson(rows, activities=["shatter"])


def test_values_that_round_alike_are_shown_in_full():
    assert '"10000001","10000002"' in lesson([[10000001], [10000002], [10000003]])


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (np.eye(page.MAX_POINTS + 1), {}, "at most 512 hypotheses and 64 points"),
        (np.arange(page.MAX_HYPOTHESES + 1)[:, None], {}, "at most 512 hypotheses"),
        ([[0, 1]], {}, "at least two"),
        (np.eye(3), {"activities": ["draw"]}, "the activities are"),
        (np.eye(3), {"time_limit": 0}, "time limit of 0 s"),
    ],
)
def test_refusals(rows, options, message):
    with pytest.raises(dims.InputError, match=message):
        lesson(rows, **options)


def test_too_many_patterns_are_refused_with_a_cure(monkeypatch):
    monkeypatch.setattr(shattering, "MAX_PATTERNS", 50)
    with pytest.raises(
        dims.TooLargeError, match=r"50 patterns.*--activity structure --activity game"
    ):
        lesson(dims.families.cube(4))


@pytest.mark.parametrize("shape", [(200, 12), (100, 12), (40, 20)])
def test_too_many_levels_are_refused_before_any_search(shape, monkeypatch):
    monkeypatch.delattr(shattering, "_Ruler")
    with pytest.raises(dims.TooLargeError, match="1,000,000 levels"):
        lesson(np.random.default_rng(0).random(shape))


def test_a_game_gets_shattering_only_on_request():
    sections = re.findall('<section id="(.*?)"', lesson(dims.families.reserve_auctions(3, 3)))
    assert sections == ["structure", "game"]
    assert data_of(dims.families.reserve_auctions(2, 2), "shatter")["sets"]


def test_scales_that_differ_never_look_alike():
    rows = [[0, 0], [0, 0.99991234], [1.00003456, 0], [1.00003456, 0.99991234]]
    scales = [scale["text"] for scale in data_of(rows, "shatter")["scales"]]
    assert len(set(scales)) == len(scales)


def test_the_command_writes_a_page_and_spares_its_input(tmp_path, capsys):
    source, out = tmp_path / "week3.csv", tmp_path / "page.html"
    source.write_text("a,b\n0,0\n1,0\n1,1\n")
    assert main(["lesson", str(source), "--out", str(out), "--activity", "game", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["page"] == str(out)
    assert re.findall("<(?:h1|h2)>(.*?)<", out.read_text("utf-8")) == ["week3", "Play the learner"]
    assert main(["lesson", str(source), "--out", str(source)]) == 2
    assert source.read_text().startswith("a,b")
