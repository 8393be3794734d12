"""The page in Firefox, which restores a form's controls after Back and Reload in ways of its own."""

import shutil
import socket

import pytest


@pytest.fixture
def firefox(tmp_path):
    path = shutil.which("firefox") or shutil.which("firefox-esr")
    if not path:
        pytest.skip("There is no firefox on PATH.")
    marionette = pytest.importorskip("marionette_driver.marionette")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    browser = marionette.Marionette(
        bin=path, app="fxdesktop", port=port, headless=True, workspace=str(tmp_path), gecko_log=str(tmp_path / "log")
    )
    browser.start_session()
    yield browser
    browser.cleanup()


def test_controls_and_page_agree_after_back_and_reload(firefox, v2_report, tmp_path):
    from marionette_driver.keys import Keys

    def find(selector):
        return firefox.find_element("css selector", selector)

    v2_report.save(path := tmp_path / "report.html")
    firefox.navigate(path.as_uri())
    find("#target-choice option:nth-child(3)").click()
    find("#noise-level").send_keys(Keys.ARROW_RIGHT * 11)
    find("#sample-skip").click()
    step = find("#sample-step h3").text
    firefox.navigate("about:blank")
    for come_back in (firefox.go_back, firefox.refresh):
        come_back()
        assert find("#target-choice").get_property("selectedIndex") == 2
        assert find("#noise-level").get_property("value") == "11"
        assert find("#noise-readout").text.startswith("At 11% noise, 66.6% of learners succeed on L3")
        assert find("#sample-step h3").text == step != "Before the first sentence"
