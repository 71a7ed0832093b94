"""The page of `gpunode usage` in Chromium, with no network."""

import itertools
import os

import pytest
from recorded import AccountingSlurm, at, run, write_samples

from plugins.module_utils.app.usage import figures, page

WEEK = 168
MARKUP = '"><img src=x onerror="document.title=1"><script>document.title=1</script>&amp;\u754c'
BOXES = "all => all.map(one => one.getBoundingClientRect().toJSON())"


@pytest.fixture
def show(load, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "getuid", lambda: 0)

    def show_weeks(weeks, runs, samples=()):
        write_samples(tmp_path / "usage", *samples)
        report = figures.Report(AccountingSlurm(runs), at(0), at(weeks * WEEK), None, str(tmp_path / "usage"))
        return load("\n".join(page.render(report.usage(at(0), at(weeks * WEEK)))))

    return show_weeks


def shares(shown, parts, whole, side):
    size = shown.locator(whole).first.bounding_box()[side]
    return pytest.approx([box[side] / size for box in shown.eval_on_selector_all(parts, BOXES)], abs=0.015)


def test_each_bar_is_as_large_as_its_figure(show):
    runs = [run("ann", 0, 84, gres="gpu=2"), run("ben", 84, 252, eligible=42)]
    shown = show(2, runs, [(0, "ann", 84, 21, 0)])
    assert shares(shown, "#held .columns i", "#held .columns", "height") == [1, 0.5, 0.25, 1, 0.25]
    assert shares(shown, ".bars div >> nth=0 >> i", ".bars div", "width") == [0.125, 0.375, 0.5]
    assert shown.locator(".tiles b").all_inner_texts() == ["336.0", "50%", "21h 0m", "42.0 h"]
    assert shown.locator("#full i").get_attribute("title") == "2026-11-02: 42.0 h"


@pytest.mark.parametrize("weeks", [1, 5, 9, 53])
def test_the_dates_stand_at_their_weeks_and_do_not_overlap(show, weeks):
    shown = show(weeks, [run(f"user{at}", at, weeks * WEEK, gres="gpu=1" * (at < 2)) for at in range(20)])
    dates, columns = (shown.eval_on_selector_all(f"#held {each}", BOXES) for each in (".dates span", ".columns > div"))
    assert (len(columns), len({box["top"] for box in dates}), max(box["height"] for box in dates) < 20) == (
        weeks,
        1,
        True,
    )
    assert all(left["right"] <= right["left"] + 1 for left, right in itertools.pairwise(dates))


def test_many_users_share_the_last_colour(show):
    shown = show(1, [run(f"user{at}", 20 * at, 20 * at + 15 - at) for at in range(9)])
    assert shown.locator("#held .legend span").all_inner_texts()[6:] == ["user6", "Others", "Capacity"]
    assert shown.locator("#held .columns i").last.get_attribute("title") == "2026-11-02, Others: 15.0"


def test_markup_in_a_name_stays_text(show):
    shown = show(1, [run(MARKUP, 0, 9)])
    assert (shown.locator("img, script").count(), shown.title()[:9]) == (0, "GPU hours")
    assert shown.locator(".bars span").inner_text() == MARKUP
    assert MARKUP in shown.locator("#held .columns i").last.get_attribute("title")
