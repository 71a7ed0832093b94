import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(params=[1280, 360], ids=["desktop", "phone"])
def load(request, browser, tmp_path):
    """Every page must ask for nothing but itself, log no error, and need no scrolling sideways."""
    context = browser.new_context(viewport={"width": request.param, "height": 800}, offline=True)
    page, requests, errors = context.new_page(), [], []
    page.on("request", lambda asked: requests.append(asked.url))
    page.on("console", lambda message: errors.append(message.text))

    def load_text(text):
        (tmp_path / "page.html").write_text(text)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield load_text
    assert (requests, errors) == ([(tmp_path / "page.html").as_uri()], [])
    assert page.evaluate("document.documentElement.scrollWidth") <= request.param
    context.close()
