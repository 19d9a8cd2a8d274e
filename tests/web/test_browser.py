"""The real command, in real Chromium."""

import shutil
import signal
import socket
import subprocess
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.project import ELF

pytestmark = pytest.mark.slow

MARKUP = "</textarea></pre><script>alert(1)</script><img src=x><b id='bold'>{{ 7 * 7 }}</b>"
PAGES = [
    *("/", "/entries", "/entries/guards/no-deploy", "/new/rule", "/try"),
    *("/review", "/review/rejected", "/learnings", "/blocks", "/copies"),
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "Install Chromium, as scripts/test does."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def url(project):
    """Of a running `elf ui`, which must end cleanly on Ctrl-C and print nothing else."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [*ELF, "ui"],
        cwd=project.root,
        stdout=pipe,
        stderr=pipe,
        encoding="utf-8",
        # A shell has its background jobs ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        yield process.stdout.readline().strip()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30) == ("", "")
        assert process.returncode == 0


@pytest.fixture
def page(url, browser):
    with browser.new_context() as context:
        yield context.new_page()


def tab_to(page, name):
    for _ in range(30):
        page.keyboard.press("Tab")
        focused = page.evaluate(
            "(document.activeElement.labels?.[0] ?? document.activeElement).innerText"
        )
        if focused == name:
            assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
            return
    pytest.fail(f"Tab never reaches {name}")


def press_enter(page):
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_without_the_token_it_is_refused_and_with_it_a_draft_becomes_a_file(
    project, correct, page, url
):
    correct()
    assert url.startswith("http://127.0.0.1:")
    assert page.goto(urljoin(url, "/review")).status == 403
    page.goto(url)
    page.get_by_role("link", name="Review").click()
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("status")).to_contain_text("Wrote .opencode/elf/rewrites/")
    (written,) = project.workspace.entries.glob("rewrites/*.yaml")
    assert "to: pnpm add" in written.read_text("utf-8")


def test_markup_is_shown_literally_wherever_it_is_stored(project, correct, page, url):
    project.entry("rules/a.yaml", f'text: "{MARKUP}"\nwhy: "{MARKUP}"\ntags: ["{MARKUP}"]')
    project.commit(MARKUP)
    correct("Plain words", MARKUP)
    page.goto(url)
    edit = "/edit?file=.opencode/elf/rules/a.yaml"
    for address in ("/entries", "/entries/rules/a", edit, "/review", "/learnings", "/try?text=hi"):
        page.goto(urljoin(url, address))
        assert MARKUP in page.locator("main").text_content()
        assert page.locator("main :is(script, img, #bold)").count() == 0


def test_an_entry_can_be_added_and_removed_with_the_keyboard_alone(project, page, url):
    page.goto(url)
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to content")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()
    tab_to(page, "Add a first rule")
    press_enter(page)
    tab_to(page, "YAML")
    page.keyboard.type("# Ours\ntext: Use cents.")
    tab_to(page, "Save")
    press_enter(page)
    path = project.workspace.entries / "rules/use-cents.yaml"
    assert path.read_bytes() == b"# Ours\ntext: Use cents.\n"
    tab_to(page, "Remove…")
    page.keyboard.press("Enter")
    tab_to(page, "Remove")
    press_enter(page)
    assert not path.exists()


def test_pages_fit_a_phone_are_labelled_and_load_only_their_own(example, correct, page, url):
    correct()
    requested, complaints = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(url)
    for address in PAGES:
        page.goto(urljoin(url, address))
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, address
        fields = page.locator("input:not([type=hidden]), select, textarea")
        assert all(fields.evaluate_all("fields => fields.map(field => field.labels.length)"))
    assert all(each.startswith(urljoin(url, "/")) for each in requested)
    assert complaints == []
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def double_click(page, name, pause_ms):
    button = page.get_by_role("button", name=name).first
    button.hover()
    for _ in range(2):
        page.mouse.down()
        page.mouse.up()
        page.wait_for_timeout(pause_ms)


def test_a_double_click_acts_once(project, correct, page, url):
    for program in ("npm", "pip", "gem", "apt"):
        correct(f"{program} install", f"./get-{program} add")
    page.goto(url)
    page.goto(urljoin(url, "/new/rule"))
    page.get_by_label("YAML").fill("Use cents.")
    double_click(page, "Save", 5)
    expect(page.get_by_role("status")).to_have_text(["Saved .opencode/elf/rules/use-cents.yaml."])
    page.goto(urljoin(url, "/review"))
    # In the second round, the next draft's button comes to lie just where this one was.
    for left, pause_ms in ((3, 5), (2, 200)):
        double_click(page, "Reject", pause_ms)
        expect(page.get_by_role("article")).to_have_count(left)
        expect(page.get_by_role("status")).to_have_count(1)
    assert len(project.json("review")) == 2


def test_typed_text_outlasts_tabs_and_back(example, page, url):
    page.goto(url)
    page.goto(urljoin(url, "/try"))
    page.get_by_label("A prompt").fill("fly deploy")
    page.get_by_role("button", name="Command").click()
    expect(page.get_by_label("A shell command")).to_have_value("fly deploy")
    page.get_by_label("In the folder").press("Enter")  # which must not press a tab
    page.get_by_role("link", name="guards/no-deploy").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("guards/no-deploy")
    page.go_back()
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Blocked.")
    assert "fly" not in page.url

    page.goto(urljoin(url, "/new/guard"))
    page.get_by_label("YAML").fill("\n".join(["# " + "long " * 60] * 40 + ["wy: b"]))
    editor = page.get_by_label("YAML")
    assert editor.evaluate("field => field.scrollHeight <= field.clientHeight")
    numbers = page.locator(".line-numbers")
    style = (
        "each => (({lineHeight, paddingTop}) => [lineHeight, paddingTop])(getComputedStyle(each))"
    )
    assert numbers.evaluate(style) == editor.evaluate(style)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Cancel").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Entries")
    page.go_back()
    expect(page.get_by_role("alert")).to_contain_text("new.yaml:41")


def test_a_port_that_is_taken_is_a_clear_error(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = project.elf("ui", "--port", port)
    assert result.exit_code == 1
    assert f"Cannot listen on port {port}" in result.stderr
