"""A page in a real browser, on a desktop or on a phone."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

DESKTOP, PHONE = SCREENS = "desktop", "phone"
MARKUP = "</script><img src=x onerror=alert(1)>'\""

_SIZES = {DESKTOP: {"width": 1340, "height": 900}, PHONE: {"width": 360, "height": 740}}
_FLAGS = (
    "--headless=new",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # Back must then load the page again, as it does whenever a browser has dropped it.
    "--disable-features=BackForwardCache",
)
# A game's own rendering cannot wrap, so it may scroll.
_CUT_OFF = """
const outside = [...document.querySelectorAll('td, th, p, li, button, select, input, img, .chart')]
  .filter(own => own.getBoundingClientRect().right > arguments[0] + 1);
const scrolling = [...document.querySelectorAll('main *:not(pre, svg *, .chart *, input, select)')]
  .filter(own => getComputedStyle(own).overflow != 'visible')
  .filter(own => own.scrollHeight > own.clientHeight || own.scrollWidth > own.clientWidth);
return [...outside, ...scrolling].map(own => own.outerHTML.slice(0, 80))"""


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    for flag in _FLAGS:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    # With a path, Selenium downloads no driver.
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


class Page:
    def __init__(self, driver):
        self.driver, self.run = driver, driver.execute_script

    def open(self, address, screen=DESKTOP):
        """Returns once every chart is drawn."""
        self.screen, is_phone, send = screen, screen == PHONE, self.driver.execute_cdp_cmd
        metrics = _SIZES[screen] | {"deviceScaleFactor": 1, "mobile": is_phone}
        self.driver.get("about:blank")
        send("Emulation.setDeviceMetricsOverride", metrics)
        send("Emulation.setTouchEmulationEnabled", {"enabled": is_phone})
        self.driver.get(address.as_uri() if isinstance(address, Path) else address)
        self.until(lambda: not self.texts(".chart:not(.js-plotly-plot)"))
        return self

    def until(self, probe):
        return WebDriverWait(self.driver, 60, poll_frequency=0.05).until(lambda _: probe())

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def text(self, selector):
        """Only what is visible."""
        return self.find(selector).text

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(own => own.textContent)"
        return self.run(script, selector)

    def rows(self, heading):
        script = """
            const headings = [...document.querySelectorAll('h2')];
            const heading = headings.find(own => own.textContent == arguments[0]);
            const { rows } = heading.parentElement.querySelector('tbody');
            return [...rows].map(row => [...row.cells].map(cell => cell.textContent))"""
        return self.run(script, heading)

    def tab_to(self, selector):
        for _ in range(50):
            self.driver.switch_to.active_element.send_keys(Keys.TAB)
            if self.run("return document.activeElement.matches(arguments[0])", selector):
                return self.driver.switch_to.active_element
        raise AssertionError(f"Tab does not reach {selector}")

    def swipe_up(self, selector):
        """Drags a finger upwards from the element's middle. Returns how far the page scrolled."""
        self.run("arguments[0].scrollIntoView({block: 'center'})", self.find(selector))
        before, (width, height) = self.run("return scrollY"), _SIZES[self.screen].values()
        touches = [{"x": width // 2, "y": height // 2 - 20 * step} for step in range(8)]
        events = [("touchStart", touches[:1]), *(("touchMove", [own]) for own in touches[1:])]
        for kind, points in (*events, ("touchEnd", [])):
            event = {"type": kind, "touchPoints": points}
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", event)
        return self.run("return scrollY") - before

    def assert_fits(self):
        """Nothing reaches beyond the screen's edge, or hides in a box that scrolls."""
        assert self.run(_CUT_OFF, _SIZES[self.screen]["width"]) == []

    def errors(self):
        """The console's errors since the last call."""
        return [
            own["message"] for own in self.driver.get_log("browser") if own["level"] == "SEVERE"
        ]
