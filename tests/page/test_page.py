"""The report's page in Chromium, with no network."""

import pytest
from reports import inspection, report

from plugins.plugin_utils.report import page as report_page

MARKUP = "<img src=x onerror=\"document.title='run'\"></svg><script>document.title='run'</script>&amp;"
BOXES = "all => all.map(one => one.getBoundingClientRect().toJSON())"


@pytest.fixture
def show(load):
    return lambda inspections: load(report_page.render(report(inspections)))


def test_the_drawing_has_each_device_and_no_box_or_word_overlaps(show):
    page = show({"gpu1": inspection()})
    assert [page.locator(f"svg .{kind}").count() for kind in ("socket", "gpu", "adapter", "nearest", "nvlink")] == [
        2,
        8,
        4,
        8,
        1,
    ]
    boxes = page.eval_on_selector_all("svg rect", BOXES)
    for at, one in enumerate(boxes):
        for other in boxes[:at]:
            assert any(
                a[end] <= b[start]
                for a, b in ((one, other), (other, one))
                for start, end in (("left", "right"), ("top", "bottom"))
            )
    words = page.eval_on_selector_all("svg g text:last-child", BOXES)
    assert all(word["right"] <= box["right"] and word["height"] >= 9 for word, box in zip(words, boxes, strict=True))


def test_a_bar_is_as_long_as_its_share_of_the_link(show):
    page = show({"gpu1": inspection(rate=12.6)})
    should, measured = page.eval_on_selector_all(".rate >> nth=0 >> i", BOXES)
    assert measured["width"] / should["width"] == pytest.approx(12.6 / 63, abs=0.01)
    assert "too slow" in page.locator(".rate").first.inner_text()
    assert "Fix: Reseat the card" in page.locator(".finding").first.inner_text()


def test_hosts_that_differ_from_the_rest_are_marked_and_expanded(show):
    page = show({"a": inspection(), "b": inspection(driver="575.57.08"), "c": inspection(), "d": None})
    assert page.locator(".overview .odd a").all_inner_texts() == ["b", "d"]
    assert page.locator("details[open] h2").all_inner_texts() == ["b", "d"]
    assert not page.locator("#host-3").is_visible()
    page.get_by_role("link", name="c", exact=True).click()
    assert page.locator("#host-3 svg").is_visible()


@pytest.mark.parametrize("others", [{}, {"a": inspection(), "b": inspection()}], ids=["alone", "among others"])
def test_markup_in_a_name_stays_text(show, others):
    page = show({MARKUP: inspection(name=MARKUP, driver=MARKUP), **others})
    assert page.locator("img, script").count() == 0
    assert page.title() != "run"
    assert MARKUP in page.locator("h2" if others else "h1").first.inner_text()
    assert f"8 x {MARKUP}" in page.locator("dl").first.inner_text()
    assert page.locator("svg .gpu title").first.text_content() == f"GPU 0: {MARKUP}"
