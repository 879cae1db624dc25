import gc
import shutil
import sys

import pytest
from conftest import ROOT, output_of, report_of

SERIAL = "A: upload 120MB\nA: kernel 12ms\nA: download 120MB"
PAGEABLE = ROOT / "resources/recordings/pipeline-pageable.sstrace.gz"


def test_the_wheel_needs_nothing_else_and_brings_the_command(clean):
    script = f"import streamscope; print(streamscope.predict({SERIAL!r}, profile='ideal').floor_ns)"
    assert output_of(clean / "bin/python", "-I", "-c", script) == "12000000\n"
    assert "The default stream" in output_of(clean / "bin/streamscope", "lessons")


def test_a_trace_has_the_reports_fields(streamscope):
    shutil.copy(PAGEABLE, "-odd name")
    trace, report = streamscope.open("-odd name"), report_of("report", PAGEABLE)
    assert vars(trace.devices[0]) == report["devices"][0]
    assert trace.findings[0].cause == trace.phases[0].findings[0].cause == "pageable-memory"
    assert trace.run.parameters == report["run"]["parameters"]
    assert "pageable-memory" in repr(trace)
    with pytest.raises(AttributeError, match="There are: origin"):
        _ = trace.finding


def test_what_ifs_take_keywords_and_findings(streamscope):
    serial = streamscope.predict(SERIAL, profile="ideal")
    quicker = streamscope.what_if(serial, kernel_time=0.5)
    assert quicker.devices[0].span_ns == pytest.approx(30e6, 1e-3)
    trace = streamscope.open(PAGEABLE)
    fixed = streamscope.what_if(trace, fix=trace.findings[0])
    assert fixed.origin == "predicted"
    assert fixed.devices[0].span_ns == pytest.approx(trace.findings[0].estimated_span_ns, 0.01)


def test_settings_and_hardware_reach_a_prediction(streamscope):
    trace = streamscope.predict("pipeline", streams=2, profile="t4", hardware={"copy-engines": 1})
    assert (trace.devices[0].streams, trace.devices[0].h2d_d2h_overlap_ns) == (2, 0)
    named = streamscope.predict("param my_time = 1ms\nA: kernel my_time", my_time="3ms",
                                profile="ideal")
    assert named.devices[0].span_ns == 3_000_000


def test_operations_make_a_data_frame(streamscope):
    frame = streamscope.predict(SERIAL, profile="ideal").to_pandas()
    assert list(frame.kind) == ["upload", "kernel", "download"]
    assert frame.duration_ns.sum() == 36_000_000
    assert frame.bytes.sum() == 240e6


def test_a_new_traces_file_goes_with_it_unless_saved(streamscope):
    trace = streamscope.predict(SERIAL, profile="ideal")
    trace.save("kept.sstrace")
    path = trace.path
    del trace
    gc.collect()
    assert not path.exists()
    assert streamscope.open("kept.sstrace").devices[0].kernels == 1


def test_errors_carry_the_programs_words(streamscope):
    with pytest.raises(streamscope.Error, match="^Cannot open .*absent. No such file"):
        streamscope.open("absent")
    with pytest.raises(streamscope.Error, match="Line 1, column 11"):
        streamscope.predict("A: upload much", profile="ideal")


def test_recording_prints_the_output_and_keeps_the_exit_code(streamscope, capsys):
    if not (streamscope._program.PROGRAM.parents[1] / "lib/libstreamscope-tracer.so").exists():
        pytest.skip("built without CUDA")
    trace = streamscope.record([sys.executable, "-c", """
import os
print("working")
open(os.environ["STREAMSCOPE_STATUS_FILE"], "a").write("started\\ncuda\\nended\\n")
open(os.environ["STREAMSCOPE_TRACE_FILE"], "a").write('{"type":"kernel","start":5,"end":9}\\n')
exit(7)"""])
    assert (trace.exit_code, trace.devices[0].kernel_busy_ns) == (7, 4)
    assert "working" in capsys.readouterr().out
    with pytest.raises(streamscope.Error, match="Nothing was recorded"):
        streamscope.record("true")


@pytest.mark.parametrize("way", ["check", "try_cures"])
def test_reruns_that_cannot_tell_say_why_and_keep_the_trace(streamscope, way):
    if not (streamscope._program.PROGRAM.parents[1] / "lib/libstreamscope-tracer.so").exists():
        pytest.skip("built without CUDA")
    trace = getattr(streamscope, way)([sys.executable, "-c", """
import os
open(os.environ["STREAMSCOPE_STATUS_FILE"], "a").write("started\\ncuda\\nended\\n")
open(os.environ["STREAMSCOPE_TRACE_FILE"], "a").write('{"type":"kernel","start":5,"end":9}\\n')
exit(7)"""])
    assert (trace.exit_code, trace.races, trace.check.could_check) == (7, [], False)
    assert "no work" in trace.check.unchecked[0]
    assert getattr(trace, "tried", None) == ([] if way == "try_cures" else None)


def test_an_import_is_converted_when_it_is_saved_as_a_trace(streamscope, tmp_path):
    imported = streamscope.open(ROOT / "tests/data/programs/loader.json.gz")
    imported.save(tmp_path / "t.sstrace")
    assert (tmp_path / "t.sstrace").read_text().startswith('{"type":"header"')
    assert repr(streamscope.open(tmp_path / "t.sstrace").devices) == repr(imported.devices)


def test_one_trace_has_one_scope(streamscope):
    path = ROOT / "tests/data/programs/stream-sweep.sstrace.gz"
    whole = streamscope.open(path)
    phase = whole.phases[4]
    part = streamscope.open(path, phase=phase.name.upper())
    rows = part.to_pandas()
    assert set(rows.phase) == {phase.number}
    assert rows.end_ns.max() - rows.start_ns.min() == part.devices[0].span_ns == phase.span_ns
    assert {"stream", "copy-engine"} <= set(rows.waited_for)
    assert 0 < len(part.calls()) < len(whole.to_pandas("calls"))
    assert list(whole.to_pandas("phases").number) == list(range(1, len(whole.phases) + 1))

    homework = streamscope.example("homework")
    fixed = streamscope.what_if(homework, fix=homework.findings[0])
    main = next(one for one in homework.phases if one.main)
    assert fixed.speedup == pytest.approx(main.span_ns / fixed.devices[0].span_ns, rel=0.02)
    assert (len(streamscope.what_if(part, kernel_time=0.5).operations()) == len(rows) <
            len(streamscope.what_if(part, kernel_time=0.5, phase="all").operations()))
    assert max(row["step"] or 0 for row in homework.operations()) == main.steps
    assert homework.to_pandas("findings").cause[0] == "allocation"


def test_a_racy_trace_says_so_and_a_sweep_has_a_row_for_each_point(streamscope):
    assert "RACE" in repr(streamscope.example("race-checked"))
    assert "RACE" not in repr(streamscope.example("race-cured"))
    table = streamscope.sweep(vary={"streams": [1, 2, 4]}, profile="ideal").to_pandas()
    assert list(table.streams) == [1, 2, 4]
    assert list(table.speedup) == pytest.approx([1, 1.5, 2], rel=0.01)
