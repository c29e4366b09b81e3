"""`explain --format html`, in Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from support.cli import ROOT, podberth, write
from support.manifests import workload

EXAMPLE = ROOT / "deploy/examples/connect-pool"
QUIET = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
)


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in [*QUIET.split(), *(["no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        driver.set_window_size(1200, 720)
        yield driver


def show(browser, *arguments, **options):
    page = write("map.html", podberth("explain", "--format", "html", *arguments, **options).stdout)
    browser.get(page.absolute().as_uri())


def texts(browser, selector):
    return [one.text for one in browser.find_elements(By.CSS_SELECTOR, selector)]


def test_reasons_what_ifs_and_the_filter(browser):
    show(browser, "broken.yaml", "--pools", "pools.yaml", cwd=EXAMPLE)
    assert texts(browser, "#status") == ["5 workloads, 6 pools, none stranded"]

    switch = browser.find_element(By.XPATH, "//label[. = 'connect']/input")
    switch.click()
    assert texts(browser, ".stranded .name") == ["spawner"]
    browser.find_element(By.CSS_SELECTOR, "[aria-label^='spawner on system']").click()
    assert "excluded by kubernetes.azure.com/mode NotIn [system]" in texts(browser, "#detail li")
    # This is where the README's picture comes from.
    browser.save_screenshot(os.environ.get("PODBERTH_SCREENSHOT", "map.png"))
    switch.click()
    assert texts(browser, ".stranded") == []

    browser.find_element(By.ID, "filter").send_keys("OR")
    assert texts(browser, ".name") == ["forecast", "portal"]
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert browser.get_log("browser") == []


def test_users_text_stays_text(browser):
    hostile = "</script><!--<script><img src=x onerror='window.pwned=1'>\u2028é"
    pools = write("pools.yaml", {"pools": [{"name": hostile}]})
    show(browser, "--pools", pools, write("app.yaml", workload(name=hostile, labels={"podberth.io/class": hostile})))
    browser.find_element(By.CSS_SELECTOR, "td button").click()
    assert browser.find_element(By.CSS_SELECTOR, ".name").get_attribute("textContent") == hostile
    assert browser.execute_script("return [window.pwned, document.images.length]") == [None, 0]
