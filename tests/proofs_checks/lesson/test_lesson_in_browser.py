"""The lesson page in real Chromium, as a student uses it."""

import shutil

import pytest

import dims
from proofs_checks.lesson import lesson

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
NAMES = ["<b>", "$x_1$", "50%", "=1+1", "</script><img src=x>", "{{ 7 * 7 }} " + "long" * 20]

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a class's page on a phone. The page may raise no error and ask for no other file."""
    tab = browser.new_page(viewport={"width": 360, "height": 700}, has_touch=True, offline=True)
    errors, requests = [], []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("console", lambda message: errors.append(message.text))
    tab.on("request", lambda request: requests.append(request.url))
    path = tmp_path / "lesson.html"

    def open_page(rows, **options):
        path.write_text(lesson(rows, **options), "utf-8")
        tab.goto(path.as_uri())
        return tab

    yield open_page
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    tab.close()
    assert not errors
    assert requests == [path.as_uri()]


def press(tab, section, *names):
    """Taps buttons, and returns what the section then says."""
    for name in names:
        tab.locator(section).get_by_role("button", name=name, exact=True).tap()
    return tab.locator(f"{section} .answer").inner_text()


def test_shattering_and_structures(visit):
    tab = visit(dims.families.intervals(4))
    assert "There is a larger shattered set" in press(tab, "#shatter", "x1")
    assert "the VC dimension is 2" in press(tab, "#shatter", "x3")
    assert "No row has 1 at x1, 0 at x3 and 1 at x4" in press(tab, "#shatter", "x4")
    assert tab.locator(".patterns .missing b").all_inner_texts() == ["1 0 1"]
    assert "Its part {x1, x2, x3} fails" in press(tab, "#shatter", "x2")
    assert "is shattered" in press(tab, "#shatter", "Clear", "Show a largest set")

    assert "Rows empty and [4,4] agree" in press(tab, "#structure", "x1", "x2", "x3")
    assert tab.locator("#structure .marked th").all_inner_texts() == ["empty", "[4,4]"]
    assert "is a 4-structure" in press(tab, "#structure", "x4")


def test_the_last_of_64_columns_counts(visit):
    tab = visit([[0] * 64, [0] * 63 + [1]])
    assert "not a d-structure" in press(tab, "#structure", "31")
    assert "There is a smaller one" in press(tab, "#structure", "63")
    assert "No smaller one exists" in press(tab, "#structure", "31")


def test_the_scale_moves_by_keyboard(visit):
    tab = visit(dims.families.monotone(3, 4))
    assert "is shattered at scale 0.25" in press(tab, "#shatter", "x1", "x2", "x3")
    tab.locator("#alpha").press("ArrowRight")
    assert "is not shattered at scale 0.5" in press(tab, "#shatter")
    assert tab.locator("#dimensions").inner_text() == "At this scale fat = 2 and sfat = 3."
    assert tab.locator(".patterns .missing").count() > 0
    tab.locator("#alpha").press("End")
    assert "No point is shattered" in press(tab, "#shatter", "Show a largest set")


def test_points_are_chosen_by_keyboard(visit):
    tab = visit(dims.families.thresholds(3), activities=["shatter"])
    for key in ["Tab", "Tab", "Tab", "Space", "End", "Enter"]:
        tab.keyboard.press(key)
    assert "{x1, x3} is not shattered" in press(tab, "#shatter")
    assert tab.locator("[aria-pressed=true]").all_inner_texts() == ["x1", "x3"]
    for key in ["Tab", "Enter"]:
        tab.keyboard.press(key)
    assert "Choose points" in press(tab, "#shatter")


def test_the_game_rewards_the_best_play(visit):
    tab = visit(dims.families.singletons(4))
    assert "Predict 0: then a mistake lowers" in press(tab, "#game", "Hint")
    assert "ends after 1 mistake" in press(tab, "#game", "Predict 0")
    assert "has 3 rows" in press(tab, "#game", "Start again", "Predict 1")
    assert tab.locator("#game tbody tr:not(.out)").count() == 3
    for key in ["Tab", "Enter", "Tab", "Enter"]:  # the focus returns to the first choice
        tab.keyboard.press(key)
    assert "ends after 3 mistakes" in press(tab, "#game")
    assert "The best play makes 1" in press(tab, "#game")


def test_names_stay_text(visit):
    rows = dims.families.thresholds(6).codes[1:]
    tab = visit(dims.HypothesisClass(rows, NAMES, NAMES), title=NAMES[4])
    assert tab.title() == tab.locator("h1").inner_text() == NAMES[4]
    assert tab.locator("#shatter thead button").all_text_contents() == NAMES
    assert tab.locator("#shatter tbody th").all_text_contents() == NAMES
    assert ", ".join(NAMES) in press(tab, "#structure", *NAMES)
    clipped = "cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth).length"
    assert tab.locator("th, th > *").evaluate_all(clipped) == 0
    assert tab.locator("main img, main b").count() == 0
