"""Undo, reload and links, in Firefox and in WebKitGTK. The release check runs them."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlencode

import pytest

from tests.helpers import PATIENCE, SMALL

pytestmark = [
    pytest.mark.skipif(not os.environ.get("STAYALIVE_OTHER_BROWSERS"), reason="part of the release check"),
    # Selenium's own driver for WebKitGTK sets off this warning.
    pytest.mark.filterwarnings("ignore:setting remote_server_addr:DeprecationWarning"),
]


@pytest.fixture(params=["firefox", "webkit"])
def driver(request):
    from selenium import webdriver

    if request.param == "firefox":
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
        opened = webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))
    else:
        options = webdriver.WebKitGTKOptions()
        options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
        options.add_argument("--automation")
        opened = webdriver.WebKitGTK(options, webdriver.WebKitGTKService(shutil.which("WebKitWebDriver")))
    with opened:
        yield opened


def test_undo_reload_and_links(driver, server):
    from selenium.webdriver.common.keys import Keys
    from selenium.webdriver.support.wait import WebDriverWait

    def shows(part, text):
        read = f"return document.querySelector('{part}')?.textContent ?? ''"
        WebDriverWait(driver, PATIENCE / 12).until(lambda _: text in driver.execute_script(read), text)

    def links_to(is_wanted):
        """The address follows the game after a pause."""
        WebDriverWait(driver, PATIENCE / 12).until(lambda _: is_wanted(driver.current_url))

    def find(part):
        return driver.find_element("css selector", part)

    driver.get(f"{server.url}#{urlencode({'game': f'{SMALL} moves r2- # a note'})}")
    shows("#verdict", "player 1 wins in 6 plies")
    find("#typed").send_keys("r1+", Keys.ENTER)
    shows("#last-move", "played r1+")
    links_to(lambda address: "r1%2B" in address)
    link = driver.current_url
    driver.refresh()
    shows("#last-move", "played r1+")
    find("#open-new").click()
    find("#new .primary").click()
    shows("#status-text", "to place")
    find("#undo").click()
    shows("#last-move", "played r1+")
    find("#redo").click()
    shows("#status-text", "to place")
    links_to(lambda address: address != link)
    driver.get(link)
    shows("#last-move", "played r1+")
    find("#back").click()
    shows("#last-move", "played r2-")
    assert find("#comment").get_property("value") == "a note"
