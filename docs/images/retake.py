"""Retakes the README's screenshots from the demo data, on a server of its own.

python -m docs.images.retake
"""

import shutil
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tests.support.server import Server

FOLDER = Path(__file__).parent
EMAIL, PASSWORD = "admin@example.com", "only for the screenshots"
WIDTH = 1360


def main() -> None:
    server = Server()
    try:
        login = ("--email", EMAIL, "--password", PASSWORD)
        server.run("init", "--workspace", "Yours", *login).check_returncode()
        server.start()
        server.run("manage", "seed_demo", "--opens-first").check_returncode()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            _take_all(browser.new_page(base_url=server.url))
    finally:
        server.close()


def _take_all(page: Page) -> None:
    page.goto("/login")
    page.fill("[name=username]", EMAIL)
    page.fill("[name=password]", PASSWORD)
    with page.expect_navigation():
        page.get_by_role("button", name="Log in").click()
    while page.get_by_text("Embedding memory").count():
        page.wait_for_timeout(2000)
        page.reload()
    _take(page, "overview")
    page.goto("/agents/support/users")
    with page.expect_navigation():
        page.get_by_role("link", name="mira@example.com").first.click()
    _take(page, "user")


def _take(page: Page, name: str) -> None:
    page.set_viewport_size({"width": WIDTH, "height": 800})
    height = page.evaluate("document.documentElement.scrollHeight")
    page.set_viewport_size({"width": WIDTH, "height": height - 36})  # less empty margin
    page.mouse.move(0, 0)
    page.screenshot(path=FOLDER / f"{name}.png")


if __name__ == "__main__":
    main()
