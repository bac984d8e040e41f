"""The form, driven in Chromium through the command that serves it."""

import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from reportgen.spec.loading import load_spec

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
COMMAND = "import sys; from reportgen.cli import main; sys.exit(main())"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
expect.set_options(timeout=60_000)


@pytest.fixture
def page(spec):
    command = [sys.executable, "-c", COMMAND, "edit", spec, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            address = re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0]
            page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
            faults = []
            page.on("pageerror", faults.append)
            page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
            page.on("request", lambda sent: sent.url.startswith((address, "data:")) or faults.append(sent.url))
            page.goto(address)
            yield page
            assert not faults
        finally:
            server.terminate()


def go_to(page, title):
    page.get_by_role("navigation").get_by_role("button", name=title).click()
    expect(page.locator("main h2")).to_contain_text(title)


def save(page):
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_have_text("Saved")


def test_filling_in_previewing_and_saving(page, spec):
    before, panel = spec.read_text(), page.get_by_role("complementary")
    expect(panel).to_contain_text("The spec fits its tables")
    expect(panel).to_contain_text("needs 35 more statements")
    page.get_by_label("Population").fill("Adults <b>only</b>")
    expect(panel).to_contain_text("needs 34 more statements")

    page.get_by_label("Threshold", exact=True).fill("half")
    expect(page.locator(".faulty")).to_contain_text("Write a plain number")
    page.get_by_label("Threshold", exact=True).fill("0.3")
    expect(page.locator(".faulty")).to_have_count(0)

    page.get_by_role("button", name="Preview").click()
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("Adults <b>only</b>")
    page.get_by_role("button", name="Back to the form").click()
    assert spec.read_text() == before
    save(page)
    answered = before.replace("population:\n", 'population: "Adults <b>only</b>"\n    threshold: 0.3\n')
    assert spec.read_text() == answered

    go_to(page, "Subgroups")
    page.get_by_label("Levels").focus()
    assert page.get_by_label("Levels").evaluate("input => [...input.list.options].map(o => o.value)") == ["F", "M"]
    page.keyboard.type("F\n")
    go_to(page, "Claims")
    page.get_by_role("button", name="Add to claims").click()
    page.get_by_label("Metric").fill("auroc")
    page.get_by_label("At least").fill("0.7")
    save(page)
    saved = load_spec(spec).spec
    assert (saved.subgroups[0].levels, saved.claims[0].at_least) == (("F",), 0.7)

    spec.write_text(before)
    page.get_by_label("At least").fill("0.8")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("changed on disk")
    assert spec.read_text() == before

    # Every part of the schema can be drawn.
    for title in page.get_by_role("navigation").get_by_role("button").all_inner_texts():
        go_to(page, title.splitlines()[0])
        while (folds := page.locator("details:not([open]) > summary")).count():
            folds.evaluate_all("summaries => summaries.forEach(summary => summary.click())")
            expect(page.locator("details[open] > summary:only-child")).to_have_count(0)
