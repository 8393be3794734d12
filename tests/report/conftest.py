import shutil

import pytest

import triggerlab as tl

_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@pytest.fixture(scope="session")
def quick():
    """Options that keep the comparison too small to be worth compiling."""
    return {"learner": ["tla", "tla:greedy=no"], "runs": 5, "sentences": 30, "seed": 1, "workers": 1}


@pytest.fixture(scope="session")
def v2_report(quick):
    return tl.report("v2", **quick)


@pytest.fixture(scope="session")
def stress_report(quick):
    """A map of 48 rows, of which 7 can be chosen, and a diagram that is taller than a phone."""
    return tl.report("stress-qi", target=["latvian", "2", "4", "6", "7", "8", "11"], **quick)


@pytest.fixture(scope="session")
def ranking_report(quick):
    """24 states, with names too long to draw."""
    constraints = {
        "Onset": lambda given, said: int(said[0] == "a"),
        "NoCoda": lambda given, said: int(said[-1] != "a"),
        "Max": lambda given, said: max(len(given) - len(said), 0),
        "Dep": lambda given, said: max(len(said) - len(given), 0),
    }
    candidates = {"pat": ["pat", "pa", "pata"], "ata": ["ata", "ta", "tata"]}
    return tl.report(tl.define_rankings("syllables", constraints, candidates), **quick)


@pytest.fixture(params=[{"width": 390, "height": 700}, {"width": 1280, "height": 720}], ids=["phone", "desktop"])
def window(request):
    return request.param


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("The report's page is tested in Chromium, and there is no chromium on PATH.")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=_QUIET).new_context(offline=True)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report from a file. The test fails if the page logs anything, throws or asks for another file."""
    problems = []

    def opened(report, width=1280, height=900, address=""):
        path = tmp_path / "report.html"
        report.save(path)
        page = browser.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or problems.append(request.url))
        page.goto(path.as_uri() + address)
        return page

    yield opened
    for page in browser.pages:
        page.close()
    assert problems == []
