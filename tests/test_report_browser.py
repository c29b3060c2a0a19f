"""report.html in headless Chromium, opened as a file with nothing beside it."""

import base64
import csv
import io
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait
from test_report import page_of
from test_report_sweeps import RUNS, all_native, write_sweep

# isort: split
from report.webpage import render_webpage

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
HOSTILE = "</script><img src=x onerror=alert(1)><!--\"'&amp;"
TIMES = "\N{MULTIPLICATION SIGN}"
CHART = "[data-chart=time-footprint]"
LIVE_BLUE = (0, 0x72, 0xB2)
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
    page = tmp_path / "alone/report.html"
    page.parent.mkdir()

    def open_page(runs=RUNS, address="", width=1280, scheme="light", **options):
        folder = write_sweep(tmp_path, runs, version=2, **options)
        page.write_text(render_webpage(page_of(folder)), encoding="utf-8")
        browser.get("about:blank")
        window = {"width": width, "height": 720, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", window)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        browser.get_log("performance")
        browser.get(page.as_uri() + address)
        return settled(browser)

    yield open_page
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [event for event in events if event["method"] == "Network.requestWillBeSent"]
    assert {event["params"]["request"]["url"] for event in requests} == {page.as_uri()}


def wait(page, condition):
    return WebDriverWait(page, 60, 0.02).until(lambda _: condition())


def settled(page):
    """Once the events that are due have been handled, and the charts drawn."""
    script = "setTimeout(() => arguments[0](document.body.ariaBusy))"
    wait(page, lambda: page.execute_async_script(script) == "false")
    return page


def find(page, selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


def texts(page, selector):
    """Of the elements that can be seen."""
    script = """return [...document.querySelectorAll(arguments[0])]
        .filter((each) => each.checkVisibility())
        .map((each) => each.innerText ?? each.textContent)"""
    return page.execute_script(script, selector)


def choose(page, **choices):
    for name, value in choices.items():
        Select(page.find_element(By.NAME, name)).select_by_value(value)
    settled(page)


def press(page, selector):
    """Opens the list of managers for it."""
    page.execute_script("document.querySelector('form details').open = true")
    find(page, f"form {selector}")[0].click()
    settled(page)


def legend(page, chart=CHART):
    return texts(page, f"{chart} .role-legend-label text")


def hover(page, element):
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    ActionChains(page, duration=0).move_to_element(element).perform()
    return find(page, "#tooltip")[0].text.splitlines()


def values(page, chart):
    """The rows under a chart's "Values"."""
    page.execute_script("arguments[0].open = true", find(page, f"[data-chart={chart}] details")[0])
    return wait(page, lambda: texts(page, f"[data-chart={chart}] tr"))[1:]


def state(page):
    menus = [each.get_property("value") for each in find(page, "select")]
    return menus, texts(page, "tr, .role-title-subtitle text, .role-legend-label text")


def test_the_first_screen_has_the_verdict_the_chart_and_the_fix(visit):
    page = visit()
    script = """return [...document.querySelectorAll(".beside p, .beside svg")]
        .filter((each) => each.checkVisibility())
        .filter((each) => each.getBoundingClientRect().bottom < innerHeight)
        .map((each) => each.textContent)"""
    shown = " ".join(page.execute_script(script))
    for expected in ("No recommendation", "Simulated on", "Top fix", "Time against footprint"):
        assert expected in shown


def test_the_program_and_the_heap_govern_every_chart_and_table(visit):
    page = visit()
    assert "genms at 2x\t4 MiB\t2 MiB\t1.00 s" in " ".join(texts(page, "tr"))
    choose(page, program="b", heap="10x")
    subtitles = texts(page, ".role-title-subtitle text")
    assert len(subtitles) == 9
    assert all(re.match(r"b(, .* heap of 10x)?\.", each) for each in subtitles)
    assert sum("10x" in each for each in subtitles) == 8  # the bytes held have no heap
    rows = [row for row in texts(page, "tr:not([data-marked-heap])") if row.startswith("genms at")]
    assert [row.split("\t")[:2] for row in rows] == [
        ["genms at 10x", "160 MiB"],
        ["genms at 10x", "4"],
    ]
    assert [row.split("\t")[0] for row in texts(page, ".marked")] == ["genms at 10x"]
    assert "genms\t\t4\t80" in values(page, "paging")
    assert "genms\tlive objects\t16" in values(page, "footprint")
    assert "f (a.c:10)" not in find(page, "main")[0].text


def test_a_mean_shows_no_single_programs_figures(visit):
    page = visit(change=all_native)
    assert all(each.startswith("Mean of 2") for each in texts(page, ".role-title-subtitle text"))
    assert "one program at a time" in find(page, "[data-chart=paging]")[0].text
    assert "genms\t2x\t11.31\t4\t3.464\t2" in values(page, "time-footprint")


def test_the_managers_govern_every_chart_and_table(visit):
    page = visit(RUNS + SLOW_COLLECTORS)
    first = legend(page)
    assert {"lea (reach)", "genms"} <= set(first)
    assert len(first) <= 8
    assert "slow-17" not in " ".join(texts(page, "tr:not(:last-child), svg"))
    press(page, "[value=slow-17]")
    press(page, "[value=genms]")
    drawn = [text for text in texts(page, "svg") if "Bytes held" not in text]
    assert [("slow-17" in text, "genms" in text) for text in drawn] == [(True, False)] * 8
    assert not [row for row in texts(page, "tr") if "genms" in row and "--" not in row]
    for button, count in {"all": 22, "none": 0, "usual": len(first)}.items():
        press(page, f"[name={button}]")
        assert len(legend(page)) == count


def test_the_address_holds_the_view_through_history_and_reloading(visit):
    page = visit()
    first = state(page)
    choose(page, program="b")
    second = state(page)
    choose(page, heap="10x", axes="ratios")
    press(page, "[value='lea (live)']")
    last, address = state(page), page.current_url
    assert first != second != last
    page.refresh()
    assert state(settled(page)) == last
    page.get("about:blank")
    page.back()
    assert state(settled(page)) == last
    for _ in range(3):
        page.back()
    assert state(settled(page)) == second
    page.back()
    assert state(settled(page)) == first
    page.get("about:blank")
    page.get(address)
    assert state(settled(page)) == last
    page.get(address.split("#")[0] + "#program=gone&heap=7x&axes=%")
    assert state(settled(page)) == first


def test_a_link_to_a_section_keeps_the_view(visit):
    page = visit(address="#program=b", width=1600)
    page.find_element(By.LINK_TEXT, "Pauses").click()
    assert state(settled(page))[0][0] == "b"
    assert 0 < page.execute_script("return pauses.getBoundingClientRect().top") < 100


def test_values_are_in_units_and_ratios_and_where_the_axes_say(visit):
    page = visit(address="#program=b&manager=genms")
    assert hover(page, find(page, f"{CHART} .targets path")[1]) == [
        "genms at 10x",
        f"Footprint: 32 MiB (8{TIMES} lea (reach))",
        f"Time: 6 seconds (2{TIMES} lea (reach))",
    ]
    # Two ticks a doubling apart, and how far between them lies 6 s, twice the baseline's time.
    places = {"units": ("5", "10", 0.263), "ratios": (f"1{TIMES}", f"2{TIMES}", 1)}
    for axes, (*labels, share) in places.items():
        choose(page, axes=axes)
        ticks = find(page, f"{CHART} .role-axis-label")[1].find_elements(By.TAG_NAME, "text")
        heights = {each.text: each.rect["y"] + each.rect["height"] / 2 for each in ticks}
        low, high = (heights[each] for each in labels)
        point = find(page, f"{CHART} .targets path")[1].rect
        assert point["y"] + point["height"] / 2 == pytest.approx(low + share * (high - low), abs=2)


def test_a_site_opens_its_stack(visit):
    def add_stack(description):
        description["traces"][0]["sites"][0]["stack"] = ["grow [vector.h:1]", "f (a.c:10)"]

    page = visit(change=add_stack)
    assert texts(page, "td li") == []
    page.execute_script("document.querySelector('td summary').click()")
    assert texts(page, "td li") == ["grow [vector.h:1]", "f (a.c:10)"]


def test_the_chart_on_screen_is_saved_with_its_data(visit, tmp_path):
    page = visit(address="#program=%3Db&heap=10x&manager=genms", names=("a", "=b"), scheme="dark")
    saved = tmp_path / "saved"
    page.execute_cdp_cmd(
        "Page.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(saved)}
    )
    for button in find(page, "[data-chart=footprint] button"):
        page.execute_script("arguments[0].click()", button)
    wait(page, lambda: {path.suffix for path in saved.glob("*")} == {".svg", ".png", ".csv"})
    text = (saved / "footprint--b.csv").read_text()
    assert list(csv.reader(io.StringIO(text)))[:2] == [
        ["Program", "Manager", "Part", "Footprint, MiB"],
        ["'=b", "genms", "live objects", "16"],
    ]
    image = ElementTree.parse(saved / "footprint--b.svg").getroot()
    assert image[0].text == text
    assert "=b, collectors at a heap of 10x. Simulated" in " ".join(image.itertext())
    assert share_of(saved / "footprint--b.png", LIVE_BLUE) > 0.01
    assert share_of(saved / "footprint--b.png", (255, 255, 255)) > 0.5


def share_of(path, colour):
    image = Image.open(path).convert("RGB")
    pixels = image.width * image.height
    return sum(count for count, own in image.getcolors(pixels) if own == colour) / pixels


def test_dark_mode_lightens_what_was_black_and_paper_is_white_with_its_bars(visit, tmp_path):
    page = visit(scheme="dark")
    marker = find(page, f"{CHART} .markers path")[0]
    assert marker.value_of_css_property("fill") == "rgb(230, 230, 230)"
    assert "22, 24, 28" in find(page, "body")[0].value_of_css_property("background-color")
    (tmp_path / "page.pdf").write_bytes(base64.b64decode(page.print_page()))
    text = subprocess.check_output(["pdftotext", tmp_path / "page.pdf", "-"], text=True)
    assert "At the" in text  # the widest table's last heading
    assert "Save as" not in text
    (number,) = (at for at, each in enumerate(text.split("\f"), 1) if "footprint goes" in each)
    draw = ["pdftoppm", "-r", "50", "-singlefile", "-f", str(number), "page.pdf", "sheet"]
    subprocess.run(draw, cwd=tmp_path, check=True)
    assert share_of(tmp_path / "sheet.ppm", LIVE_BLUE) > 0.002
    assert share_of(tmp_path / "sheet.ppm", (255, 255, 255)) > 0.5


def clipped(page, selector):
    """The texts that reach outside their chart, and whatever of `selector` has to be scrolled."""
    script = """const outside = (text) => {
            const own = text.getBoundingClientRect();
            const box = text.ownerSVGElement.getBoundingClientRect();
            return Math.max(
                box.left - own.left, own.right - box.right, own.bottom - box.bottom) > 1;
        };
        const scrolls = (each) => each.scrollWidth > each.clientWidth;
        return [...[...document.querySelectorAll("svg text")].filter(outside),
            ...[...document.querySelectorAll(arguments[0])].filter(scrolls)]
            .map((each) => each.textContent.slice(0, 80))"""
    return page.execute_script(script, selector)


@pytest.mark.parametrize("width, unscrolled", [(1280, "html, .table"), (360, "html")])
def test_hostile_names_stay_text_and_nothing_is_clipped(visit, width, unscrolled):
    def rename(description):
        description["machine"]["clock_hz"] = 700_001  # so that the bars' totals are long
        description["version"] = description["options"]["heaps"] = HOSTILE
        description["traces"][0]["sites"][0]["site"] = f"site{HOSTILE * 4}"
        description["skipped"] = [{"trace": "__proto__", "manager": HOSTILE, "reason": HOSTILE}]

    manager = f"manager{HOSTILE}"
    runs = [(trace, name.replace("genms", manager), *rest) for trace, name, *rest in RUNS]
    page = visit(runs, width=width, names=(f"trace{HOSTILE}", "__proto__"), change=rename)
    assert {f"site{HOSTILE * 4}", f"trace{HOSTILE}", manager, HOSTILE} <= set(texts(page, "td"))
    assert hover(page, find(page, "[data-chart=pauses] .targets path")[1])[0] == manager
    assert clipped(page, unscrolled) == []
    choose(page, program="__proto__")
    assert texts(page, f"{CHART} .role-title-subtitle text")[0].startswith("__proto__")
    assert find(page, "img, a[href]:not([href^='#'])") == []
