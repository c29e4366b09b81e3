"""The pages of `explain` and `plan`, in Chromium."""

import os

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from support.cli import ROOT, VIYA, podberth, write
from support.manifests import pool, workload

EXAMPLE = ROOT / "deploy/examples/connect-pool"


def show(browser, *arguments, command="explain", **options):
    page = write("map.html", podberth(command, "--format", "html", *arguments, **options).stdout)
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
    assert browser.find_element(By.CSS_SELECTOR, ".name").get_attribute("textContent") == hostile.replace(
        "\u2028", "\\u2028"
    )
    assert browser.execute_script("return [window.pwned, document.images.length]") == [None, 0]


def test_the_plan_draws_each_node_with_what_is_pending(browser):
    show(browser, "shop.yaml", "--pools", "pools-cut.yaml", command="plan", cwd=EXAMPLE.parent / "sizing")
    assert [title.split()[0] for title in texts(browser, "section h2")] == ["general", "data"]
    assert len(texts(browser, ".node")) == 5 and "Zone eu-west-1a".upper() in texts(browser, "section h3")
    assert "proven" in texts(browser, ".pending")[0] and "fails" in texts(browser, ".drill")[0]
    for bar in browser.find_elements(By.CSS_SELECTOR, ".bar"):
        filled = sum(one.rect["width"] for one in bar.find_elements(By.CSS_SELECTOR, ".pods"))
        assert bar.rect["width"] / 2 < filled <= bar.rect["width"] + 5
    browser.find_element(By.ID, "filter").send_keys("cache")
    assert {text.split()[0] for text in texts(browser, ".pods:not(.dim)")} == {"cache"}


def test_names_stay_text_in_the_plan(browser):
    name = "</script><img src=x onerror=document.title=1>"
    write("pools.yaml", {"pools": [{"name": name, "allocatable": {"cpu": 1}, "maxNodes": 1}]})
    app = workload(name=name, spec={"replicas": 2}, resources={"requests": {"cpu": "1"}})
    show(browser, write("app.yaml", app), "--pools", "pools.yaml", command="plan")
    assert name in texts(browser, ".pending")[0] and texts(browser, ".pods") == [name]
    assert browser.find_elements(By.TAG_NAME, "img") == []


def test_the_maps_state_is_in_its_address(browser):
    show(browser, "broken.yaml", "--pools=pools.yaml", "--without-pool=connect", cwd=EXAMPLE)
    assert texts(browser, ".stranded .name") == ["spawner"]
    browser.find_element(By.XPATH, "//label[. = 'stateless']/input").click()
    browser.find_element(By.ID, "only-stranded").click()
    stranded, address = texts(browser, ".name"), browser.current_url
    assert stranded == texts(browser, ".stranded .name") == ["spawner"]
    for leave_and_return in (browser.refresh, lambda: (browser.get("about:blank"), browser.back())):
        leave_and_return()
        assert (texts(browser, ".name"), texts(browser, "thead .off")) == (stranded, ["connect", "stateless"])
    browser.get("about:blank")
    browser.get(address)
    assert texts(browser, ".name") == stranded


def test_the_map_searches_widely_and_says_why(browser):
    picky = {"nodeSelector": {"a": "b"}}
    write("dev/app.yaml", workload(name="server", placed="cas"), workload("DaemonSet", "agent", pod=picky))
    write("prod/app.yaml", workload(name="server", placed="cas"))
    show(browser, *VIYA, "--pools", write("pools.yaml", {"pools": [pool("cas"), {"name": "general"}]}), "dev", "prod")
    browser.find_element(By.XPATH, "//button[span = 'agent']").click()
    assert "yet it is not stranded" in texts(browser, "#detail")[0]
    browser.find_element(By.ID, "filter").send_keys("cas")
    assert texts(browser, ".workload th small") == ["Deployment in dev/app.yaml", "Deployment in prod/app.yaml"]
    browser.find_element(By.CSS_SELECTOR, "td .prefers").click()
    assert "with a weight of 100" in texts(browser, "#detail")[0]
    browser.find_element(By.XPATH, "//label[. = 'cas']/input").click()
    assert "WHERE IT CAN RUN\ngeneral\n" in texts(browser, "#detail")[0]


def test_the_map_shows_what_was_before(browser):
    show(browser, "broken.yaml", "--pools=pools.yaml", "--against=pools.yaml", cwd=EXAMPLE)
    assert texts(browser, "#status") == ["No workload's answer changes with these pools"]
    write("old.yaml", {"pools": [{"name": "a"}, {"name": "b"}]})
    write("new.yaml", {"pools": [{"name": "a", "taints": ["x:NoSchedule"]}]})
    show(browser, write("app.yaml", workload()), "--pools=new.yaml", "--against=old.yaml")
    assert texts(browser, "td button") == ["no\nwas fits", "gone\nwas fits"]


def test_the_map_is_one_tab_stop_and_names_stay_in_view(browser):
    write("pools.yaml", {"pools": [{"name": f"pool-{number}"} for number in range(30)]})
    show(browser, write("app.yaml", *(workload(name=f"app-{number}") for number in range(60))), "--pools=pools.yaml")
    (stop,) = browser.find_elements(By.CSS_SELECTOR, "tbody [tabindex='0']")
    stop.click()
    ActionChains(browser).send_keys(Keys.RIGHT * 30 + Keys.DOWN * 59 + Keys.UP * 50).perform()
    focused = browser.switch_to.active_element
    assert focused.get_attribute("aria-label") == "app-9 on pool-29: fits"
    header = browser.find_element(By.CSS_SELECTOR, "thead th").rect
    assert focused.rect["y"] >= header["y"] + header["height"]
    assert browser.find_element(By.XPATH, "//span[. = 'app-9']").rect["x"] >= 0
