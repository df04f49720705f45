"""A pytest plugin with the system's Chromium, pointed at the shared real server.

def test_overview(server, open_browser):
    workspace = server.new_workspace()
    page = open_browser(workspace.email, workspace.password)
    page.goto("/teams")
    assert_accessible(page)

A test fails if any of its pages logged an error or broke the Content-Security-Policy.
"""

import os
import shutil

import pytest

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 800}
# Preloading copies the style sheets into the page, which the Content-Security-Policy refuses.
AXE = {"preload": False, "resultTypes": ["violations"]}
REPORT_VIOLATIONS = """document.addEventListener("securitypolicyviolation",
    (event) => console.error(`CSP: ${event.violatedDirective} ${event.blockedURI}`))"""


def assert_accessible(page):
    from axe_playwright_python.sync_playwright import Axe

    serious = [
        (violation["id"], [node["html"][:200] for node in violation["nodes"][:3]])
        for violation in Axe().run(page, options=AXE).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    assert not serious, f"{page.url}: {serious}"


@pytest.fixture
def chromium():
    """One for each test: while Playwright's event loop runs, Django refuses database calls."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def open_browser(server, chromium):
    """Opens a page with cookies of its own, logged in if given an email and a password.

    Chromium logs every 4xx answer as an error, so name those a test provokes in ``refusals``.
    Other options go to Playwright's ``new_context``.
    """
    errors = []

    def open_page(email=None, password=None, *, refusals=(), **options):
        def note(message):
            expected = any(f" {status} " in f"{message.text} " for status in refusals)
            if message.type == "error" and not expected:
                errors.append(f"{page.url}: {message.text} ({message.location['url']})")

        context = chromium.new_context(**{"base_url": server.url, "viewport": DESKTOP, **options})
        context.add_init_script(REPORT_VIOLATIONS)
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: errors.append(f"{page.url}: {error}"))
        if email:
            page.goto("/login")
            page.fill("[name=username]", email)
            page.fill("[name=password]", password)
            with page.expect_navigation():
                page.get_by_role("button", name="Log in").click()
        return page

    yield open_page
    assert not errors, "\n".join(errors)
