"""Students who share a browser, open second tabs, rename things and change computers."""

import json
import random
import re
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.lite_site import PLAIN_HOST, SiteNotebook
from tests.student import (
    EXERCISES,
    add_cell,
    fill_in,
    handed_in,
    marks_in,
    press,
    run_cell_with,
    type_name,
)

pytestmark = [pytest.mark.browser, pytest.mark.thorough]

DATA = Path(__file__).with_name("data")
LESSON = "1. Spread Integer Value"
WORK_HERE = "Work here instead"
MODEL = "jupyterapp.shell.currentWidget.model"
FILL_DATABASE = """({ database, version, tables, files }) => new Promise((resolve) => {
    const opening = indexedDB.open(database, version);
    opening.onupgradeneeded = () => {
        for (const table of tables) opening.result.createObjectStore(table);
        for (const file of files) opening.transaction.objectStore("files").put(file, file.path);
    };
    opening.onsuccess = () => resolve(opening.result.close());
})"""


def front_page(context, site, host_name="127.0.0.1"):
    page = context.new_page()
    page.route("**/repl/index.html", lambda route: route.abort())  # its explorer is not needed
    page.goto(site.url(name=host_name))
    return page


def hand_in(page, folder):
    return handed_in(page, "Download my work", folder)


def file_menu(notebook, item):
    notebook.page.get_by_role("menuitem", name="File").click()
    notebook.page.locator(".lm-Menu-itemLabel", has_text=item).first.click()


def rename(notebook, name):
    file_menu(notebook, "Rename")
    notebook.page.locator(".jp-Dialog input").fill(name)
    notebook.page.keyboard.press("Enter")


def wait_for_text(notebook, text):
    notebook.page.wait_for_function(f"text => JSON.stringify({MODEL}).includes(text)", arg=text)


def tabs_that_hear_nothing(front):
    """Two tabs that both write, as when a browser has held back the messages between them."""
    front.context.add_init_script("""{
        const post = BroadcastChannel.prototype.postMessage;
        window.isSilent = true;
        BroadcastChannel.prototype.postMessage = function (news) {
            if (!(isSilent && this.name.startsWith("JupyterLite Storage"))) post.call(this, news);
        };
    }""")
    return [SiteNotebook.from_link(front, LESSON) for _ in range(2)]


def test_two_students_share_a_browser_and_each_hands_in_their_own_work(
    site, start_browser, tmp_path
):
    folder = tmp_path / "handed-in"
    with start_browser() as context:
        front = front_page(context, site, PLAIN_HOST)
        press(front, "Give your name")
        type_name(front, "Ada")
        first = SiteNotebook.from_link(front, LESSON)
        run_cell_with(first, "aw.Prediction")
        fill_in(first, EXERCISES["spread-grid"], is_right=True)
        second = SiteNotebook.from_link(front, LESSON)
        expect(first.page.locator("dialog")).to_contain_text("open in another tab")
        wait_for_text(second, "Every cell is right")
        second.page.get_by_text("answer = ...").first.click()
        second.page.keyboard.type("  # typed in the second tab ", delay=60)
        expect(second.page.locator(".jp-Dialog")).to_have_count(0)
        expect(run_cell_with(second, '"spread-centre"', 13)).to_contain_text("Correct.")

        rename(second, "02-aether.ipynb")
        expect(second.page.locator(".jp-Dialog")).to_contain_text("already a file called")
        second.page.locator(".jp-Dialog button").last.click()
        rename(second, "my week 1.ipynb")
        expect(front.get_by_role("link", name="my week 1.ipynb")).to_be_visible()
        press(first.page, WORK_HERE)  # under its new name, and not blank
        wait_for_text(first, "typed in the second tab ")
        assert "week" in first.page.url
        press(second.page, WORK_HERE)
        first.close()
        files = context.new_page()
        files.goto(site.url("tree/index.html", PLAIN_HOST))
        press(files, "Carry on as Ada")
        files.get_by_text("my week 1.ipynb").click(button="right")
        files.get_by_role("menuitem", name="Rename").click()
        files.locator(".jp-DirListing-editor").fill("02-aether.ipynb")
        files.keyboard.press("Enter")
        expect(files.locator(".jp-Dialog")).to_contain_text("already a file called")
        files.close()
        second.reload()
        wait_for_text(second, "typed in the second tab")

        # Ben follows a link from the course's page, while Ada's tab is still open.
        bens = SiteNotebook.on(context.new_page())
        bens.page.goto(site.url("notebooks/index.html?path=01-spread.ipynb", PLAIN_HOST))
        expect(bens.page.get_by_role("button", name="Carry on as Ada")).to_be_visible()
        press(bens.page, "Someone else")
        type_name(bens.page, "Ben")
        bens.wait_for_kernel()
        bens.command("notebook:clear-all-cell-outputs")
        expect(run_cell_with(bens, "aw.Prediction").get_by_label("Cell (0, 0)")).to_have_value("")
        expect(run_cell_with(bens, '"spread-corner"', 1)).to_contain_text("Not yet")
        expect(run_cell_with(second, '"spread-at-rest"', 4)).to_contain_text("Correct.")
        for notebook in (bens, second):
            notebook.wait_until_saved()
            notebook.close()
        adas = hand_in(front, folder)
        press(front, "Someone else")
        press(front, "Carry on as Ben")
        expect(front.get_by_role("link", name="my week 1.ipynb")).to_have_count(0)
        hand_in(front, folder)
    expected = {"Ada": ["", "1", "1", "1"], "Ben": ["0", "", "", ""]}
    assert marks_in(folder, "01-spread") == expected

    with start_browser("at home") as context:
        front = front_page(context, site)
        expect(front.get_by_role("button", name="Give your name")).to_be_visible()
        front.locator("#picker").set_input_files(DATA / "answers-version-1.json")
        expect(front.locator("#news")).to_contain_text("does not come from")
        front.locator("#picker").set_input_files(adas)
        expect(front.locator("#who")).to_contain_text("Ada is working")
        notebook = SiteNotebook.from_link(front, "my week 1.ipynb")
        grid = run_cell_with(notebook, "aw.Prediction")
        expect(grid.locator(".aw-verdict")).to_have_text("Every cell is right.")


def test_no_version_is_discarded(site, tablet, tmp_path):
    front = front_page(tablet, site)
    left, tab = tabs = tabs_that_hear_nothing(front)
    for each, text in zip(tabs, ("Left hand", "Right hand"), strict=True):
        each.set_source(0, text)
        each.wait_until_saved()
    expect(tab.page.get_by_text("changed in another tab")).to_be_visible()
    left.close()
    tab.page.evaluate("window.isSilent = false; jupyterapp.shell.currentWidget.context.save()")

    press(front, f"Start afresh: {LESSON}")
    press(front, "Start afresh")
    wait_for_text(tab, "# 1. Spread")
    expect(front.get_by_role("link", name="01-spread (earlier).ipynb")).to_be_visible()

    tab.set_source(0, "Third hand")
    file_menu(tab, "Save Notebook As")
    tab.page.get_by_role("textbox", name="Save a copy as").fill("01-spread (earlier)")
    press(tab.page, "OK")
    expect(tab.page.locator("dialog")).to_contain_text("already a file called")
    press(tab.page, "OK")
    tab.page.get_by_role("textbox", name="Save a copy as").fill("another")
    press(tab.page, "OK")
    tab.page.wait_for_url("**?path=another.ipynb")
    tab.wait_for_kernel()
    wait_for_text(tab, "Third hand")

    front.locator("#picker").set_input_files(DATA / "site-work-version-1.json")
    press(front, "It is somebody else's")
    expect(front.locator("#who")).to_contain_text("Ada is working")
    expect(front.get_by_role("link", name="another.ipynb")).to_have_count(0)
    press(front, "Someone else")
    type_name(front, "Cy")
    press(front, "It is mine")
    work = json.loads(hand_in(front, tmp_path).read_bytes())
    beginnings = {file["content"]["cells"][0]["source"] for file in work["files"]}
    assert beginnings == {"Left hand", "Right hand", "Third hand"}


def test_two_tabs_that_save_at_the_same_moments_lose_nothing(site, tablet, tmp_path):
    front = front_page(tablet, site)
    tabs = tabs_that_hear_nothing(front)
    # Each adds to its own cell and saves, with no pause in which the other could have its turn.
    add_words = f"""([cell, count]) => void (window.typing = (async () => {{
        for (let word = 0; word < count; word++) {{
            const text = {MODEL}.cells.get(cell).sharedModel;
            text.setSource(`${{text.getSource()}} <${{cell}}.${{word}}>`);
            await jupyterapp.shell.currentWidget.context.save();
        }}
    }})())"""
    count = 20
    for cell, tab in enumerate(tabs):
        tab.page.evaluate(add_words, [cell, count])
    for tab in tabs:
        tab.page.evaluate("window.typing")
    front.reload()
    press(front, "Give your name")
    type_name(front, "Ada")
    press(front, "It is mine")
    kept = hand_in(front, tmp_path).read_text("utf-8")
    assert all(f"<{cell}.{word}>" in kept for cell in range(2) for word in range(count))


def test_a_second_tab_takes_over_from_one_that_plays_and_an_upload_discards_nothing(
    site, tablet, tmp_path
):
    front = front_page(tablet, site)
    playing = SiteNotebook.from_link(front, LESSON)
    playing.run_code("import aether_widgets as aw; e = aw.Explorer('aether', 10**9); e")
    playing.panel().press("Play")
    typing = SiteNotebook.from_link(front, LESSON)
    typing.page.get_by_text("answer = ...").first.click()
    typing.page.keyboard.type(" # part 3", delay=100)
    press(playing.page, WORK_HERE)
    wait_for_text(playing, "# part 3")
    for tab in (playing, typing):
        expect(tab.page.get_by_text("changed in another tab")).to_have_count(0)
        tab.wait_until_saved()
        tab.close()

    files = tablet.new_page()
    files.goto(site.url("tree/index.html"))
    expect(files.get_by_text("01-spread.ipynb")).to_be_visible()
    upload = json.loads((DATA / "handed-in-version-1.json").read_bytes())
    (tmp_path / "01-spread.ipynb").write_text(json.dumps(upload))
    with files.expect_file_chooser() as chooser:
        files.get_by_role("button", name="Upload").click()
    chooser.value.set_files(tmp_path / "01-spread.ipynb")
    files.locator(".jp-Dialog").get_by_role("button", name="Overwrite").click()
    expect(front.get_by_role("link", name="01-spread (earlier).ipynb")).to_be_visible()
    press(front, "Give your name")
    type_name(front, "Ada")
    expect(front.locator("dialog")).to_contain_text("Is that yours")
    front.keyboard.press("Escape")  # which settles nothing
    press(front, "Give your name")
    type_name(front, "Ada")
    press(front, "It is mine")
    assert "# part 3" in hand_in(front, tmp_path / "handed-in").read_text("utf-8")
    assert marks_in(tmp_path / "handed-in", "01-spread") == {"Ada": ["1", "0", "", ""]}


def test_stop_says_what_can_be_done_in_an_endless_loop(site, tablet):
    notebook = SiteNotebook(tablet, site, "01-spread.ipynb")
    index = [cell["cell_type"] for cell in notebook.cells()].index("code")
    notebook.set_source(index, "while True: pass")
    notebook.run(index, wait=False)
    notebook.page.wait_for_function(
        "jupyterapp.shell.currentWidget.sessionContext.kernelDisplayStatus === 'busy'"
    )
    notebook.page.get_by_title("Interrupt the kernel").first.click()
    expect(notebook.page.locator("dialog")).to_contain_text("60 seconds")
    kernel = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    with notebook.page.expect_worker():
        press(notebook.page, "Restart Python")
    notebook.page.wait_for_function(f"{kernel}.status === 'idle'")
    assert notebook.run_code("print(2)") == "2\n"


def test_work_that_a_site_stored_before_it_knew_names_is_still_there(site, tablet, tmp_path):
    """The sample is what the first release's site left in a browser: never write it again."""
    front = tablet.new_page()
    front.goto(site.url("poster.png"))
    front.evaluate(FILL_DATABASE, json.loads((DATA / "site-storage-version-1.json").read_bytes()))
    front = front_page(tablet, site)
    notebook = SiteNotebook.from_link(front, LESSON)
    grid = run_cell_with(notebook, "aw.Prediction")
    expect(grid.locator(".aw-verdict")).to_have_text("Every cell is right.")
    press(notebook.page, "Add your name")
    type_name(notebook.page, "Ada")
    press(notebook.page, "It is mine")
    wait_for_text(notebook, '"name":"Ada"')
    notebook.wait_until_saved()
    press(front, "Carry on as Ada")
    hand_in(front, tmp_path / "handed-in")
    assert marks_in(tmp_path / "handed-in", "01-spread") == {"Ada": ["1", "1", "", ""]}

    # Her older file brings back nothing that would take the place of newer work.
    front.locator("#picker").set_input_files(DATA / "site-work-version-1.json")
    press(front, "It is the same person")
    expect(front.locator("#news")).to_contain_text("kept as 01-spread (earlier).ipynb")


def test_a_lesson_opened_just_before_the_name_is_theirs_and_is_handed_in_from_there(
    site, start_browser, tmp_path
):
    with start_browser() as context:
        front = front_page(context, site)
        lesson = SiteNotebook.from_link(front, LESSON)
        press(front, "Give your name")
        type_name(front, "Ada Lovelace")
        expect(lesson.page.locator(".aw-owner")).to_have_text("Ada Lovelace")
        run_cell_with(lesson, '"spread-corner"', 2)
        lesson.command("notebook:clear-all-cell-outputs")
        at_school = handed_in(lesson.page, "Hand in", tmp_path / "monday")
        press(front, "Someone else")
        type_name(front, "Ben")
        expect(front.locator("#who")).to_contain_text("Ben is working")  # and was offered nothing
    assert marks_in(tmp_path / "monday", "01-spread") == {"Ada Lovelace": ["1", "", "", ""]}

    with start_browser("at home") as context:
        front = front_page(context, site)
        press(front, "Give your name")
        type_name(front, "Ada")
        lesson = SiteNotebook.from_link(front, LESSON)
        run_cell_with(lesson, '"spread-centre"', 13)
        lesson.wait_until_saved()
        front.locator("#picker").set_input_files(at_school)
        press(front, "It is the same person")
        wait_for_text(lesson, "answer = 2")
        press(front, "Someone else")
        expect(front.get_by_role("button", name="Carry on as")).to_have_count(0)
        press(front, "Cancel")
        hand_in(front, tmp_path / "tuesday")
    assert marks_in(tmp_path / "tuesday", "01-spread") == {"Ada Lovelace": ["1", "", "", "1"]}


def test_work_that_a_site_stored_for_a_named_student_keeps_its_marks(site, tablet, tmp_path):
    storage = json.loads((DATA / "site-storage-version-1.json").read_bytes())
    content = json.loads((DATA / "handed-in-version-2.json").read_bytes())
    student = content["metadata"]["aether_widgets"]["student"]
    storage["database"] += f" {student['id']}"
    storage["files"][0]["content"] = content
    page = tablet.new_page()
    page.goto(site.url("poster.png"))
    page.evaluate(FILL_DATABASE, storage)
    page.evaluate(
        """person => localStorage.setItem(
            `aether-widgets people in ${new URL(".", location).pathname}`,
            JSON.stringify([person]))""",
        student | {"store": student["id"]},
    )
    front = front_page(tablet, site)
    press(front, f"Carry on as {student['name']}")
    lesson = SiteNotebook.from_link(front, LESSON)
    lesson.command("notebook:clear-all-cell-outputs")
    handed_in(lesson.page, "Hand in", tmp_path / "after")
    assert marks_in(tmp_path / "after", "01-spread") == {"Ada": ["1", "1", "", ""]}


@pytest.mark.parametrize("seed", range(3))
def test_in_any_order_of_events_each_student_has_all_their_work_and_no_other(
    site, tablet, tmp_path, seed
):
    """Students take turns at one browser, and leave their tabs open. Python is not needed."""
    tablet.route("**/pyodide/**", lambda route: route.abort())
    front, choose = front_page(tablet, site), random.Random(seed)
    written, files, tabs = {}, {}, {}

    def open_lesson():
        with tablet.expect_page() as opened:
            front.get_by_role("link", name=LESSON, exact=True).click()
        expect(opened.value.locator(".aw-owner")).to_be_visible()
        tabs.setdefault(student, []).append(SiteNotebook.on(opened.value))

    def take_a_tab():
        if not tabs.get(student):
            open_lesson()
        tab = choose.choice(tabs[student])
        time.sleep(0.5)  # for the other tabs to hear
        if tab.page.locator("dialog[open]").count():
            press(tab.page, WORK_HERE)
            time.sleep(0.5)
        return tab

    def write():
        tab = take_a_tab()
        written[student].append(f"<{student} {len(written[student])}>")
        add_cell(tab, written[student][-1])
        tab.wait_until_saved()

    def rename_it():
        take_a_tab().page.evaluate(
            "name => jupyterapp.shell.currentWidget.context.rename(name)",
            f"week {choose.random()}.ipynb",
        )

    def download():
        write()
        files[student] = hand_in(front, tmp_path / str(choose.random()))

    def restore():
        if student not in files:
            download()
            write()
        front.locator("#picker").set_input_files(files[student])
        expect(front.locator("#news")).to_contain_text("is here now")

    def sit_down(is_first):
        press(front, "Give your name" if is_first else "Someone else")
        if student in written:
            press(front, f"Carry on as {student}")
        else:
            type_name(front, student)
        written.setdefault(student, [])
        expect(front.locator("#who")).to_contain_text(f"{student} is working")

    for turn, student in enumerate(["Ada", "Ben", "Ada", "Ben"]):
        if turn == 0 and seed % 2:
            open_lesson()
        sit_down(is_first=turn == 0)
        for event in choose.sample([open_lesson, write, rename_it, download, restore], 3):
            event()
        write()
        work = hand_in(front, tmp_path / str(turn)).read_text("utf-8")
        assert set(re.findall(r"<\w+ \d+>", work)) == set(written[student])
