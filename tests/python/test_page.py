"""The page in Chromium, with real mouse and key events. STREAMSCOPE_PAGE_PICTURES names a folder
for screenshots."""

import gzip
import json
import os
import re
import shutil
import sqlite3
import subprocess

import pytest
from axe_playwright_python.sync_playwright import Axe
from conftest import PROGRAM, ROOT, output_of, report_of
from playwright.sync_api import expect, sync_playwright

RECORDINGS = ROOT / "resources/recordings"
PROGRAMS = ROOT / "tests/data/programs"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, request):
    """It fails a test in which the script throws, or asks the network for anything."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    faults = []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda asked: asked.url.startswith("http") and faults.append(asked.url))
    yield page
    if folder := os.environ.get("STREAMSCOPE_PAGE_PICTURES"):
        page.screenshot(path=f"{folder}/{request.node.name}.png", full_page=True)
    page.close()
    assert faults == []


@pytest.fixture
def show(page, tmp_path):
    def export(*command):
        output_of(PROGRAM, *command, "-o", tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri())
        expect(page.locator("#in-view")).to_contain_text("in view")
        return tmp_path / "page.html"
    return export


def press(page, text):
    page.get_by_role("button", name=text).first.click()


def point_at_bar(page, title):
    """Moves down the middle of the chart until the tooltip has this title."""
    for y in range(60, int(page.locator("canvas").bounding_box()["height"]), 8):
        box = page.locator("canvas").bounding_box()
        point = box["x"] + box["width"] * 0.45, box["y"] + y
        page.mouse.move(*point)
        page.wait_for_timeout(40)
        if page.locator("#tooltip b:visible", has_text=title).count() > 0:
            return point
    raise AssertionError(f"no bar is called {title}")


def test_hover_select_zoom_pan_and_measure(page, show, tmp_path):
    (tmp_path / "a.streams").write_text("A: upload 3ms\nA: kernel blur 6ms\nA: download 3ms")
    assert show("predict", tmp_path / "a.streams", "--profile", "ideal").stat().st_size < 3e6
    expect(page.locator("#origin")).to_contain_text("Predicted for")
    x, y = point_at_bar(page, "blur")
    page.mouse.click(x, y)
    expect(page.locator("#details")).to_contain_text("waited")
    whole = page.locator("#in-view").inner_text()
    page.mouse.wheel(0, -300)
    expect(page.locator("#in-view")).not_to_have_text(whole)
    page.mouse.down()
    page.mouse.move(x + 800, y, steps=4)
    page.mouse.up()
    point_at_bar(page, "Upload")
    page.keyboard.press("Escape")
    page.keyboard.press("f")
    expect(page.locator("#in-view")).to_have_text(whole)
    page.keyboard.down("Shift")
    page.mouse.down()
    page.mouse.move(x + 200, y, steps=4)
    page.mouse.up()
    expect(page.locator("#details")).to_contain_text("Duration")
    page.keyboard.up("Shift")
    page.keyboard.down("Control")
    page.mouse.down()
    page.mouse.move(x, y, steps=4)
    page.mouse.up()
    expect(page.locator("#in-view")).not_to_have_text(whole)
    expect(page.locator("#details")).to_be_hidden()


def test_a_fix_and_a_slider_predict_as_the_command_does(page, show):
    trace = PROGRAMS / "scratch-in-loop.sstrace.gz"
    show("export", trace)
    expect(page.locator("#origin")).to_have_text("Measured on NVIDIA H200")
    report = report_of("report", trace)
    (phase,) = (one for one in report["phases"] if one["main"])
    press(page, "Try the fix")
    expect(page.locator("#origin")).to_contain_text("Predicted")
    page.get_by_label("Kernel time").click(position={"x": 10, "y": 8})
    expect(page.locator("section.edit")).to_have_count(2)
    native = report_of("what-if", trace, "--phase", str(phase["number"]), "--fix",
                       report["findings"][0]["cause"], "--edit", "kernel-time=0.05")
    ours = json.loads(page.evaluate("viewer.ask({do: 'report'})")["report"])
    assert ours["what_if"]["edits"] == native["what_if"]["edits"]


def test_phases_search_and_evidence(page, show):
    show("export", PROGRAMS / "stream-sweep.sstrace.gz")
    figures = page.locator("#figures").inner_text()
    press(page, "1 stream")
    expect(page.locator("#figures")).not_to_have_text(figures)
    page.get_by_placeholder("Search names").click()
    page.keyboard.type("download")
    expect(page.get_by_placeholder("Search names")).to_have_value("download")
    page.keyboard.press("Enter")
    expect(page.locator("#details h2")).to_contain_text("ownload")
    press(page, "Show the bars")
    expect(page.locator("#findings button.on")).to_have_count(1)


def test_names_stay_text(page, show, tmp_path):
    name = "</script><img src=x onerror=alert(1)><!--"
    (tmp_path / "t.csv").write_text("Start (ns),Duration (ns),Strm,Device,Name\n"
                                    f"1,9000,7,{name},{name}\n")
    show("export", tmp_path / "t.csv", "--title", name)
    page.mouse.click(*point_at_bar(page, "script"))
    expect(page.locator("#details")).to_contain_text(name)
    expect(page.locator("main h1")).to_contain_text(name)
    expect(page.locator("img")).to_have_count(0)


def test_a_browser_that_cannot_run_it_shows_the_still_page(page, tmp_path):
    output_of(PROGRAM, "predict", "pipeline", "--profile", "t4", "-o", tmp_path / "page.html")
    page.add_init_script("""window.Blob = class extends Blob {
        constructor(workersScript, options) {
            super(["delete self.DecompressionStream;", ...workersScript], options);
        }
    }""")
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.locator(".warning").first).to_contain_text("The viewer did not start")
    expect(page.locator("#still svg")).to_be_visible()


def test_it_runs_in_a_notebooks_frame(page, streamscope):
    page.set_content(streamscope.open(RECORDINGS / "pipeline-pageable.sstrace.gz")._repr_html_())
    frame = page.frame_locator("iframe")
    frame.get_by_role("button", name="Try the fix").first.click()
    expect(frame.locator("#origin")).to_contain_text("Predicted")


def test_every_recording_gives_the_native_report(page, show):
    show("site")
    traces = sorted([*RECORDINGS.glob("*.sstrace.gz"), *PROGRAMS.glob("*.sstrace.gz")])
    assert len(traces) > 80
    for trace in traces:
        page.locator("input[type=file]").set_input_files(trace)
        expect(page.locator("main h1")).to_contain_text(trace.name)
        ours = json.loads(page.evaluate("viewer.ask({do: 'report'})")["report"])
        assert ours == report_of("report", trace), trace.name


def open_file(page, path):
    """Its report, or None if it is refused."""
    page.evaluate("viewer.complain('')")
    page.locator("input[type=file]").set_input_files(path)
    expect(page.locator("main h1, #error").filter(has_text=path.name)).to_be_visible()
    if page.locator("#error").is_visible():
        return None
    return json.loads(page.evaluate("viewer.ask({do: 'report'})")["report"])


def kineto_text(kernels):
    return json.dumps({"schemaVersion": 1, "traceEvents": [
        {"ph": "X", "cat": "kernel", "name": "größe", "pid": 0, "tid": 7, "ts": 10 * turn, "dur": 6,
         "args": {"device": 0, "stream": 7 + turn % 4, "correlation": turn + 1}}
        for turn in range(kernels)]}, ensure_ascii=False)


def test_other_tools_files_open_as_in_the_program_however_they_were_saved(page, show, tmp_path):
    table = 'Start (ns),Duration (ns),Strm,Device,Name\r\n1,9000,7,GPU (0),"größe<a, b>"\r\n'
    (tmp_path / "a.csv").write_text(table, encoding="utf-8-sig")
    (tmp_path / "b.csv").write_text(table, encoding="utf-16")
    (tmp_path / "c.csv").write_text(table.replace(",", ";"), encoding="latin-1")
    (tmp_path / "d.json").write_text(kineto_text(40), encoding="utf-8")
    (tmp_path / "e.json.gz").write_bytes(gzip.compress(kineto_text(9000).encode()))
    with sqlite3.connect(tmp_path / "f.sqlite") as database:
        database.executescript("""
            CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
            INSERT INTO StringIds VALUES (1, 'blur');
            CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, demangledName);
            INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (5000000000, 5000007000, 0, 7, 1);""")
    files = sorted(tmp_path.iterdir())
    show("site")
    for file in files:
        assert open_file(page, file) == report_of("report", file), file.name
        expect(page.locator("#origin")).to_contain_text("Imported")
    (tmp_path / "cut.sqlite").write_bytes(files[-1].read_bytes()[:5000])
    (tmp_path / "run.nsys-rep").write_text("NVIDIA Tegra Profiler Report")
    for name, cause in [("cut.sqlite", "cut off"), ("run.nsys-rep", "nsys export")]:
        assert open_file(page, tmp_path / name) is None
        expect(page.locator("#error")).to_contain_text(cause)
        expect(page.locator("#figures")).to_contain_text("7.00 µs")


def test_real_traces_open_or_are_refused_as_in_the_program(page, show):
    cache = (ROOT / "build/release/CMakeCache.txt").read_text()
    folder = ROOT / re.search("^REAL_TRACES:PATH=(.*)", cache, re.MULTILINE)[1]
    files = [*folder.glob("public/*/*"), *folder.glob("faults/*")]
    if not files:
        pytest.skip("CMake's REAL_TRACES names no folder of other tools' traces")
    show("site")
    for file in sorted(files):
        native = subprocess.run([PROGRAM, "report", file, "--json"], capture_output=True).stdout
        assert open_file(page, file) == json.loads(native or "null"), file.name


def test_cancel_brings_back_the_chart_and_its_edit(page, show, tmp_path):
    (tmp_path / "long.json").write_text(kineto_text(900_000))
    show("site")
    open_file(page, RECORDINGS / "pipeline-pageable.sstrace.gz")
    press(page.locator("#findings"), "Try the fix")
    expect(page.locator("section.edit")).to_have_count(1)
    figures = page.locator("#figures").inner_text()
    page.locator("input[type=file]").set_input_files(tmp_path / "long.json")
    expect(page.locator("#busy")).to_contain_text("Opening long.json")
    press(page, "Cancel")
    expect(page.locator("#error")).to_contain_text("Cancelled")
    expect(page.locator("#busy")).to_be_hidden()
    expect(page.locator("main h1")).to_contain_text("pipeline-pageable")
    assert page.locator("#figures").inner_text() == figures
    page.locator("#knobs input[type=range]").first.press("ArrowRight")
    expect(page.locator("section.edit")).to_have_count(2)


def test_gestures_on_bars_rewrite_the_text(page, show):
    show("site")
    press(page, "Write a scenario")
    text = "A: upload 3ms\nA: kernel blur 6ms\nA: download 3ms\n"
    page.locator("textarea").fill(text)
    expect(page.locator("#figures")).to_contain_text("12.0 ms")
    x, y = point_at_bar(page, "blur")
    expect(page.locator("canvas")).to_have_css("cursor", "grab")
    box = page.locator("canvas").bounding_box()
    page.mouse.down()
    page.mouse.move(x, box["y"] + box["height"] - 25, steps=4)
    page.mouse.up()
    expect(page.locator("#figures")).to_contain_text("6.00 ms")
    assert "B: kernel blur 6ms" in page.locator("textarea").input_value()
    expect(page.locator("canvas")).to_be_focused()
    page.keyboard.press("Control+z")
    page.keyboard.press("f")
    expect(page.locator("textarea")).to_have_value(text)
    expect(page.locator("#figures")).to_contain_text("12.0 ms")
    page.mouse.click(*point_at_bar(page, "blur"))
    page.keyboard.press("Delete")
    expect(page.locator("textarea")).to_have_value("A: upload 3ms\nA: download 3ms\n")


@pytest.mark.parametrize("width", [1366, 390])
def test_axe_finds_no_fault_in_any_view(page, show, width, tmp_path):
    faults = []

    def check(view):
        faults.extend(f"{view}: {rule['id']}: {node['html'][:80]} {node['failureSummary']}"
                      for rule in Axe().run(page).response["violations"] for node in rule["nodes"])

    page.set_viewport_size({"width": width, "height": 768})
    for theme in ["light", "dark"]:
        show("export", PROGRAMS / "stream-sweep.sstrace.gz", "--style", theme)
        page.locator("canvas").press("ArrowRight")
        expect(page.locator("#details")).to_be_visible()
        check(theme)
    show("site")
    for names, sign in [(["Lessons"], "button.lesson"), (["The default stream"], "#task"),
                        (["Each other"], "#verdict"), (["Lessons", "1. Puzzle"], "textarea"),
                        (["Workloads"], "#device td"), (["Write a scenario"], "#cuda"),
                        (["Glossary"], "dt")]:
        for name in names:
            press(page, name)
        expect(page.locator(sign).first).to_be_visible()
        page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
        check(names[-1])
    still = tmp_path / "still.html"
    output_of(PROGRAM, "export", RECORDINGS / "pipeline.sstrace.gz", "--hide", "legend",
              "-o", still)
    page.goto(still.as_uri())
    check("the still page")
    assert not faults, "\n".join(faults)


def test_a_dropped_file_opens_and_a_bad_one_keeps_the_chart(page, show):
    show("export", RECORDINGS / "pipeline.sstrace.gz")
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "mine.sstrace"));
        document.dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }"""
    page.evaluate(drop, '\ufeff{"type":"header","format":"sstrace","version":"1.0",'
                  '"origin":"measured"}\r\n{"type":"kernel","start":0,"end":7000}\r\n'
                  '{"type":"end"}')
    expect(page.locator("#figures")).to_contain_text("7.00 µs")
    page.evaluate(drop, "Dear teacher")
    expect(page.locator("#error")).to_contain_text("only .sstrace")
    expect(page.locator("#figures")).to_contain_text("7.00 µs")


def test_a_damaged_gzip_keeps_the_title_and_the_edits(page, show, tmp_path):
    show("site")
    good = RECORDINGS / "pipeline-pageable.sstrace.gz"
    page.locator("input[type=file]").set_input_files(good)
    expect(page.locator("main h1")).to_contain_text(good.name)
    press(page.locator("#findings"), "Try the fix")
    expect(page.locator("section.edit")).to_have_count(1)
    (tmp_path / "cut.gz").write_bytes(good.read_bytes()[:99] + b"\xff" * 999)
    page.locator("input[type=file]").set_input_files(tmp_path / "cut.gz")
    expect(page.locator("#error")).to_contain_text("Cannot open cut.gz. Its gzip data is damaged")
    page.locator("#knobs input[type=range]").first.press("ArrowRight")
    expect(page.locator("section.edit")).to_have_count(2)
    expect(page.locator("main h1")).to_contain_text(good.name)


def test_the_editor_predicts_each_keystroke_and_keeps_its_text(page, show):
    show("site")
    press(page, "Write a scenario")
    page.locator("textarea").fill("param n = 2\nA: kernel n * 3ms")
    expect(page.locator("#figures")).to_contain_text("6.00 ms")
    page.keyboard.type(" oops")
    expect(page.locator("#error")).to_contain_text("Line 2, column 19")
    expect(page.locator("#figures")).to_contain_text("6.00 ms")
    for _ in " oops":
        page.keyboard.press("Backspace")
    expect(page.locator("#error")).to_be_hidden()
    page.locator("#params input").press("ArrowRight")
    expect(page.locator("#figures")).to_contain_text("9.00 ms")
    expect(page.locator("textarea")).to_have_value(re.compile("n = 3"))
    expect(page.locator("#params input")).to_be_focused()
    page.reload()
    expect(page.locator("textarea")).to_have_value("param n = 3\nA: kernel n * 3ms\n")
    page.get_by_role("button", name="Load", exact=True).click()
    page.get_by_label("Start from").select_option("param n = 3\nA: kernel n * 3ms\n")
    page.get_by_role("button", name="Load", exact=True).click()
    expect(page.locator("textarea")).to_have_value("param n = 3\nA: kernel n * 3ms\n")


def test_try_the_fix_writes_the_wait_of_a_race_into_the_text(page, show):
    show("site")
    press(page, "Write a scenario")
    page.locator("textarea").fill("A: kernel 3ms writes x\nB: download 2ms reads x")
    expect(page.locator("#findings")).to_contain_text("The result depends on timing")
    press(page, "Try the fix")
    expect(page.locator("#figures")).to_contain_text("5.00 ms")
    assert "A: record x_written\nB: wait x_written\n" in page.locator("textarea").input_value()


def test_a_lesson_hides_its_chart_until_the_answer(page, show):
    show("site")
    expect(page.locator("nav")).to_contain_text("Why malloc spoils")
    press(page, "The default stream")
    expect(page.locator("canvas")).to_be_hidden()
    press(page, "Each other")
    expect(page.locator("button.right")).to_have_text("✓ Nothing at all")
    expect(page.locator("#outcome")).to_contain_text("fence")
    expect(page.locator("#origin")).to_contain_text("Measured on NVIDIA")
    expect(page.locator("canvas")).to_be_visible()


def test_every_lesson_can_be_walked_and_every_puzzle_solved(page, show):
    show("site")
    for number, lesson in enumerate(report_of("lessons")):
        page.locator("button.lesson").nth(number).click()
        for step in range(1, lesson["steps"] + 1):
            expect(page.locator("#course")).to_contain_text(f"· {step} of")
            if page.locator("#task > button").count() > 0:
                page.locator("#task > button").first.click()
            if page.locator("#solution").count() > 0:
                page.locator("textarea").fill(page.locator("#solution").text_content())
            expect(page.locator("#outcome")).to_have_js_property("hidden", False)
            expect(page.locator("#course")).not_to_contain_text(
                re.compile(r"menu|the ring|right-click|Record again|\btab\b|slider"))
            expect(page.locator("#error")).to_be_hidden()
            page.locator("#ways > button").first.click()


def tab_to(page, text):
    for _ in range(150):
        page.keyboard.press("Tab")
        if text in page.evaluate("document.activeElement.ariaLabel || (document.activeElement"
                                 ".matches('button') ? document.activeElement.textContent : '')"):
            return
    raise AssertionError(f"no control says {text}")


def test_a_students_hour_by_keyboard_outlasts_a_reload_and_is_marked(page, show, tmp_path):
    def use(text):
        tab_to(page, text)
        page.keyboard.press("Enter")

    show("site")
    use("1. Streams and the pipeline")
    for step, answer in enumerate(["one after another", "Up to twice", "", ""], 1):
        expect(page.locator("#course")).to_contain_text(f"· {step} of")
        if answer:
            use(answer)
            expect(page.locator("#verdict")).to_be_focused()
        if step == 2:
            page.reload()
            expect(page.locator("#verdict")).to_have_text("Right.")
        use("Finish" if step == 4 else "Next")
    expect(page.locator("button.lesson").first).to_contain_text("✓")
    expect(page.locator("#course h2").first).to_be_focused()
    page.go_back()
    expect(page.locator("#course")).to_contain_text("· 4 of")
    page.go_forward()

    use("1. Puzzle")
    expect(page.locator("#task")).to_contain_text("12.0 ms or less")
    tab_to(page, "Scenario")
    page.keyboard.press("Control+a")
    page.keyboard.type("for i in 4\ns[i]: upload 20MB writes in[i]\n"
                       "s[i]: kernel filter 2ms reads in[i] writes out[i]\n"
                       "s[i]: download 20MB reads out[i]\nend")
    expect(page.locator("#attempt")).to_contain_text("Solved")
    page.reload()
    expect(page.locator("#attempt")).to_contain_text("Solved")
    with page.expect_download() as handed:
        use("hand in")
    handed.value.save_as(tmp_path / "mine.streams")
    assert "Solved: 12.0 ms" in output_of(PROGRAM, "report", tmp_path / "mine.streams")


def test_a_solution_leaves_the_attempt_and_gives_no_tick(page, show):
    show("site")
    press(page, "1. Puzzle")
    attempt = page.locator("textarea").input_value()
    press(page, "Show a solution")
    expect(page.locator("textarea")).to_have_value(attempt)
    page.locator("textarea").fill(page.locator("#solution").text_content())
    expect(page.locator("#attempt")).to_contain_text("Solved")
    press(page, "Finish")
    expect(page.locator("#course")).to_contain_text("0 of 1 right")


def test_a_workload_has_settings_a_device_code_a_sweep_and_a_link(page, show):
    show("site")
    press(page, "Workloads")
    page.get_by_label("Predict for").select_option("ideal")
    expect(page.locator("#figures")).to_contain_text("2.00×")
    streams = page.locator("#settings").get_by_role("slider", name="Streams")
    streams.press("Home")
    streams.press("ArrowRight")
    expect(page.locator("#figures")).to_contain_text("1.50×")
    expect(page.locator("#device")).to_contain_text("Copy and kernel: yes")
    page.get_by_text("The whole program in CUDA").click()
    expect(page.locator("#cuda")).to_contain_text("const size_t streams = 2;")
    page.get_by_label("Sweep").select_option("streams")
    expect(page.locator("#sweep")).to_contain_text("8 streams")
    with page.expect_download() as picture:
        press(page, "Picture")
    assert picture.value.path().read_bytes().startswith(b"\x89PNG")
    press(page, "Link to this")
    link = page.get_by_label("Link", exact=True).input_value()
    page.evaluate("localStorage.clear()")
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#figures")).to_contain_text("1.50×")


def test_a_scenario_from_a_link_or_a_file_is_text_and_loses_no_other(page, show, tmp_path):
    show("site")
    press(page, "Write a scenario")
    page.locator("textarea").fill("A: kernel 1ms")
    expect(page.locator("#figures")).to_contain_text("1.00 ms")
    page.goto(page.url.split("#")[0] + "#scenario=%23+%3Cimg+src%3Dx%3E%0AA:+kernel+7ms")
    expect(page.locator("#figures")).to_contain_text("7.00 ms")
    (tmp_path / "theirs.streams").write_text("A: kernel 9ms\r\n", encoding="utf-16")
    page.locator("input[type=file]").set_input_files(tmp_path / "theirs.streams")
    expect(page.locator("#figures")).to_contain_text("9.00 ms")
    expect(page.get_by_label("Start from")).to_contain_text("A: kernel 1ms")
    expect(page.get_by_label("Start from")).to_contain_text("<img src=x>")


def test_every_choice_of_every_workload_can_be_chosen(page, show):
    show("site")
    press(page, "Workloads")
    for workload in report_of("workloads"):
        page.get_by_label("Workload", exact=True).select_option(workload["id"])
        expect(page.locator("main h1")).to_contain_text(workload["title"])
        for parameter in workload["parameters"]:
            if parameter["type"] == "choice":
                options = page.locator("#settings").get_by_label(parameter["label"], exact=True)
                expect(options.locator("option")).to_have_count(len(parameter["choices"]))
    page.get_by_label("Workload", exact=True).select_option("pipeline")
    page.get_by_label("Sweep").select_option("streams")
    page.locator("#settings").get_by_label("Host memory", exact=True).select_option(index=1)
    expect(page.locator("#findings")).to_contain_text("pageable")
    expect(page.locator("#sweep")).to_contain_text("8 streams")
    press(page, "Glossary")
    press(page, "Workloads")
    expect(page.locator("#findings")).to_contain_text("pageable")


def test_no_text_is_lost_to_another_tab_a_slider_or_a_fresh_start(page, show):
    show("site")
    press(page, "Write a scenario")
    page.locator("textarea").fill(text := "param n = 2\nA: kernel n * 3ms\n")
    expect(page.locator("#figures")).to_contain_text("6.00 ms")
    press(page, "Link to this")
    page.evaluate("localStorage.setItem('streamscope-scenario', 'B: kernel theirs 1ms')")
    box = page.locator("#params input").bounding_box()
    page.locator("#params input").hover(position={"x": 2, "y": 8})
    page.mouse.down()
    expect(page.locator("#figures")).to_contain_text("3.00 ms")
    for share in [0.3, 0.6]:
        before = page.locator("#figures").inner_text()
        page.mouse.move(box["x"] + share * box["width"], box["y"] + 8)
        expect(page.locator("#figures")).not_to_have_text(before, use_inner_text=True)
    page.mouse.up()
    expect(page.locator("textarea")).not_to_have_value(text)
    expect(page.get_by_label("Link", exact=True)).to_be_hidden()
    expect(page.get_by_label("Start from")).to_contain_text("theirs")
    page.locator("textarea").press("Control+z")
    expect(page.locator("textarea")).to_have_value(text)

    press(page, "Lessons")
    press(page, "1. Puzzle")
    page.locator("textarea").fill("A: kernel attempt 1ms")
    page.get_by_role("button", name="Load", exact=True).click()
    page.reload()
    expect(page.get_by_label("Start from")).to_contain_text("kernel attempt")


def test_a_handed_in_file_opens_in_its_puzzle_and_the_tick_stays(page, show, tmp_path):
    show("site")
    press(page, "3. Puzzle")
    page.locator("textarea").fill(solution := page.locator("#solution").text_content())
    expect(page.locator("#attempt")).to_contain_text("Solved")
    expect(page.locator("#attempt")).to_be_in_viewport()
    with page.expect_download() as handed:
        press(page, "hand in")
    (tmp_path / "a.streams").write_text(handed.value.path().read_text(), newline="\r\n")
    page.locator("textarea").fill("A: kernel 1ms")
    press(page, "Lessons")
    expect(page.locator("button.lesson", has_text="3. Puzzle")).to_contain_text("✓")
    page.locator("input[type=file]").set_input_files(tmp_path / "a.streams")
    expect(page.locator("#attempt")).to_contain_text("Solved")
    expect(page.locator("textarea")).to_have_value(solution)
    (tmp_path / "b.streams").write_text("")
    page.locator("input[type=file]").set_input_files(tmp_path / "b.streams")
    expect(page.locator("#error")).to_contain_text("It is empty")


def test_no_panel_stands_beside_a_chart_that_is_not_its_own(page, show, tmp_path):
    (tmp_path / "long.json").write_text(kineto_text(300_000))
    show("site")
    page.locator("input[type=file]").set_input_files(tmp_path / "long.json")
    press(page, "The default stream")
    expect(page.locator("#task")).to_be_visible()
    expect(page.locator("canvas")).to_be_hidden()
    press(page, "Each other")
    expect(page.locator("main h1")).to_contain_text("Upload, compute, download")
    open_file(page, PROGRAMS / "stream-sweep.sstrace.gz")
    expect(page.locator("#outcome")).to_have_count(0)

    press(page, "1. Find the bug")
    expect(page.locator("canvas")).to_be_visible()
    press(page, "Glossary")
    expect(page.locator("dt").first).to_be_visible()
    expect(page.locator("#findings")).to_be_hidden()

    page.goto(page.url.split("#")[0] + "#scenario=A:+oops&gpu=none")
    page.reload()
    expect(page.locator("#error")).to_contain_text("Line 1")
    expect(page.locator("canvas")).to_be_hidden()
    page.locator("textarea").fill("A: kernel 7ms")
    expect(page.locator("#figures")).to_contain_text("7.00 ms")


def test_a_refused_setting_keeps_its_controls_and_an_error_outlasts_a_search(page, show):
    show("site")
    page.goto(page.url + "#workload=pipeline&size=256GiB")
    expect(page.locator("#error")).to_contain_text("Set Data")
    expect(page.locator("canvas")).to_be_hidden()
    page.locator("#settings").get_by_label("Data", exact=True).press("Home")
    expect(page.locator("#origin")).to_be_visible()
    press(page, "Write a scenario")
    expect(page.locator("main h1")).to_contain_text("Scenario")
    page.locator("textarea").fill("A: uplod")
    expect(page.locator("#error")).to_contain_text("Line 1")
    page.get_by_placeholder("Search names").fill("x")
    page.evaluate("viewer.ask({do: 'report'})")
    expect(page.locator("#error")).to_contain_text("Line 1")
    press(page, "Workloads")
    expect(page.get_by_placeholder("Search names")).to_have_value("")


def test_a_refused_file_leaves_the_editor_and_back_returns_to_an_open_one(page, show, tmp_path):
    show("site")
    press(page, "Write a scenario")
    (tmp_path / "junk.json").write_text("hello")
    assert open_file(page, tmp_path / "junk.json") is None
    page.locator("textarea").fill("A: kernel 7ms")
    expect(page.locator("#figures")).to_contain_text("7.00 ms")
    open_file(page, PROGRAMS / "stream-sweep.sstrace.gz")
    press(page, "Workloads")
    expect(page.locator("#origin")).to_contain_text("Predicted")
    page.go_back()
    expect(page.locator("main h1")).to_contain_text("stream-sweep")
