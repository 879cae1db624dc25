"""The magic and the example notebook, through a real kernel."""

import shutil
import subprocess

import nbclient
import nbformat
import pytest
from conftest import PROGRAM, ROOT

HAS_GPU = subprocess.run([PROGRAM, "device"], capture_output=True).returncode == 0
pytestmark = pytest.mark.usefixtures("streamscope")
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not on the PATH")


def example(*left_out):
    cells = nbformat.read(ROOT / "docs/lab.ipynb", 4).cells
    return [cell.source for cell in cells
            if cell.cell_type == "code" and not set(cell.metadata.get("tags", [])) & set(left_out)]


def shown_by(*sources):
    """For each cell, all that it shows, and whether it failed."""
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    nbclient.NotebookClient(notebook, timeout=200, allow_errors=True).execute()
    return [("".join(one.get("text", "") + "\n".join(one.get("traceback", [])) +
                     "".join(one.get("data", {}).values()) for one in cell.outputs),
             any(one.output_type == "error" for one in cell.outputs)) for cell in notebook.cells]


def test_the_example_runs_to_its_end_with_or_without_a_gpu():
    shown = shown_by(*example("install"))
    assert "pageable-memory" in shown[-1][0]
    assert "data:image/png" in shown[1][0]
    assert [text for text, failed in shown if failed] == []
    assert "<iframe" in shown[1][0] and "36.0 ms" in shown[1][0]
    assert "2.00 times as fast" in shown[2][0]


def test_a_python_cell_may_start_as_a_file_does_and_import_what_is_beside_it(tmp_path):
    (tmp_path / "beside.py").write_text("WORD = 'found'")
    _, (text, _) = shown_by("%load_ext streamscope", '%%streamscope\n"""Doc."""\n'
                            "from __future__ import annotations\nimport beside\n"
                            "print(beside.WORD, __doc__)")
    assert "found Doc." in text


@needs_nvcc
def test_mistakes_are_shown_in_the_cell_at_their_lines():
    _, cuda, scenario, python, options = shown_by(
        "%load_ext streamscope",
        "%%streamscope\n__global__ void k() {}\nint main() { absent(); }",
        "%%streamscope\nA: kernel 1ms\nA: fly",
        "%%streamscope\nimport os\n1 / 0",
        "%%streamscope fortran\nend")
    assert 'cell.cu(3): error: identifier "absent"' in cuda[0] and cuda[1]
    assert scenario[0].startswith("Line 3, column 4")
    assert 'cell.py", line 3' in python[0] and "ZeroDivisionError" in python[0]
    assert "invalid choice" in options[0]


@needs_nvcc
@pytest.mark.skipif(HAS_GPU, reason="there is a GPU")
def test_with_no_gpu_a_scenario_is_predicted_and_a_program_says_why_not():
    _, scenario, cuda = shown_by("import streamscope", "%%streamscope\nA: kernel 1ms",
                                 example()[-2].replace(" --otherwise lab", ""))
    assert "So this is a prediction" in scenario[0] and not scenario[1]
    assert "There is no GPU" in cuda[0] and cuda[1]


@needs_nvcc
@pytest.mark.skipif(not HAS_GPU, reason="there is no usable GPU")
def test_the_examples_program_is_recorded_and_its_mistake_found():
    shown = shown_by(*example("install"))
    assert "cell.cu:" in shown[-2][0]
    assert shown[-1][0].startswith("pageable-memory")
