"""report.html in headless Chromium, opened as a file with nothing beside it."""

import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from test_report_sweeps import RUNS, write_sweep

# isort: split
from report.loading import load_sweep
from report.page import compose_page
from report.webpage import render_webpage

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
HOSTILE = "</script><img src=x onerror=alert(1)><!--\"'&amp;"
TIMES = "\N{MULTIPLICATION SIGN}"
CHART = "#chart-time-footprint"
SLOW_COLLECTORS = [
    (trace, f"slow-{number}", "", "2x", 40, 40, 20000 + number, 90000)
    for number in range(18)
    for trace in "ab"
]


@pytest.fixture(scope="module")
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert program and driver, "install the packages chromium and chromium-driver"
    options = webdriver.ChromeOptions()
    options.binary_location = program
    # Chromium refuses to run as root with its sandbox.
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(service=Service(driver), options=options) as chromium:
        yield chromium


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a sweep's page. Afterwards the console must be empty, and nothing else requested."""
    page = tmp_path / "report.html"

    def open_page(runs=RUNS, width=1200, **options):
        sweep = load_sweep(write_sweep(tmp_path, runs, version=2, **options))
        page.write_text(render_webpage(compose_page(sweep)), encoding="utf-8")
        window = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", window)
        browser.get("about:blank")
        browser.get_log("performance")
        browser.get(page.as_uri())
        return browser

    yield open_page
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [event for event in events if event["method"] == "Network.requestWillBeSent"]
    assert [event["params"]["request"]["url"] for event in requests] == [page.as_uri()]


def find(page, selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


def texts(page, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
    return page.execute_script(script, selector)


def curves(page, chart=CHART):
    return {curve.get_attribute("data-name") for curve in find(page, f"{chart} .curve")}


def press(page, selector, text):
    find(page, selector)[texts(page, selector).index(text)].click()


def hover(page, element):
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    ActionChains(page, duration=0).move_to_element(element).perform()
    return find(page, "#tooltip")[0].text.splitlines()


def test_a_few_of_many_curves_show_at_first_and_a_selection_holds_in_every_chart(visit):
    page = visit(RUNS + SLOW_COLLECTORS)
    first = curves(page)
    assert {"lea (reach)", "genms"} <= first
    assert len(first) <= 8
    assert "slow-17" not in first
    press(page, f"{CHART} .legend label", "slow-17")
    press(page, f"{CHART} .legend label", "genms")
    assert curves(page) == first - {"genms"} | {"slow-17"}
    assert {"genms", "slow-17"} & curves(page, "#chart-pauses") == {"slow-17"}
    for button, count in {"All": 21, "None": 0, "Reset": len(first)}.items():
        press(page, f"{CHART} button", button)
        assert len(curves(page)) == count


def test_hovering_gives_the_values_of_the_chosen_program(visit):
    page = visit()

    def first_point():
        return hover(page, find(page, f"{CHART} [data-name=genms] polygon")[0])

    def readout(heap, footprint, time):
        return [
            "genms",
            f"heap {heap}",
            f"Footprint relative to lea (reach): {footprint}{TIMES}",
            f"Time relative to lea (reach): {time}{TIMES}",
        ]

    assert first_point() == readout("2x", 4, 2)
    Select(find(page, f"{CHART} select")[0]).select_by_visible_text("a")
    assert first_point() == readout("1x", 1, 7)
    Select(find(page, f"{CHART} select")[0]).select_by_visible_text("b")
    shown = find(page, "#the-answer-for-each-program + .choice")[0].text
    assert "are for b" in shown
    assert "are for a" not in shown
    assert hover(page, find(page, "h1")[0]) == []


def test_a_point_is_drawn_where_its_axes_say(visit):
    page = visit()
    lines = find(page, "#chart-utilisation .grid line")
    ticks = dict(zip(texts(page, "#chart-utilisation .grid text"), lines, strict=True))
    (curve,) = find(page, "#chart-utilisation .curve polyline")
    x, y = map(float, curve.get_dom_attribute("points").split()[-1].split(","))
    left, right = (float(ticks[label].get_dom_attribute("x1")) for label in ("20", "30"))
    # The last point is 50% in 64 ms, and 64 is 20 times 1.5 to the power of 2.8687.
    assert x == pytest.approx(left + 2.8687 * (right - left), abs=0.5)
    assert y == pytest.approx(float(ticks["50%"].get_dom_attribute("y1")))


def test_the_keyboard_reads_out_values(visit):
    page = visit()
    find(page, "#chart-utilisation .plot > svg")[0].send_keys(Keys.RIGHT, Keys.RIGHT)
    assert find(page, "#tooltip")[0].text == "genms\nWindow, ms: 64\nUtilisation: 50%"


def test_bars_follow_the_chosen_heap(visit):
    page = visit()
    assert "live objects: 2 (50.0%)" in hover(page, find(page, "#chart-footprint .bar")[-1])
    Select(find(page, "#chart-footprint select")[1]).select_by_visible_text("10x")
    assert "live objects: 4.5 (50.0%)" in hover(page, find(page, "#chart-footprint .bar")[-1])


def test_hostile_names_stay_text_and_fit_a_phone(visit):
    def rename(description):
        description["version"] = description["options"]["heaps"] = HOSTILE
        description["traces"][0]["sites"][0]["site"] = f"site{HOSTILE}"
        description["skipped"] = [{"trace": "__proto__", "manager": HOSTILE, "reason": HOSTILE}]

    manager = f"manager{HOSTILE}"
    runs = [(trace, name.replace("genms", manager), *rest) for trace, name, *rest in RUNS]
    page = visit(runs, width=380, names=(f"trace{HOSTILE}", "__proto__"), change=rename)
    assert find(page, "img") == []
    assert {f"site{HOSTILE}", f"trace{HOSTILE}", manager, HOSTILE} <= set(texts(page, "td"))
    assert texts(page, f"{CHART} .menu:first-of-type option")[1:] == [
        f"trace{HOSTILE}",
        "__proto__",
    ]
    assert manager in texts(page, f"{CHART} .legend label")
    assert hover(page, find(page, "#chart-pauses .curve polygon")[1])[0] == manager
    assert page.execute_script("return document.documentElement.scrollWidth") <= 380
