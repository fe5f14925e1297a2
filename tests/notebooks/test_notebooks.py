"""Every notebook runs, from any folder. Each asserts its own conclusion, so running it checks that too."""

import json
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@pytest.fixture(autouse=True)
def compile_once(monkeypatch, tmp_path_factory):
    """Where bytecode may not be kept beside its source, each kernel would spend half its time compiling libraries."""
    if sys.dont_write_bytecode:
        monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.getbasetemp() / "bytecode"))


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def pictures(notebook):
    return sum("image/png" in output.get("data", ()) for output in outputs(notebook))


def test_the_manual_lists_every_notebook():
    manual = (Path(__file__).parents[2] / "docs" / "notebooks.md").read_text()
    assert len(NOTEBOOKS) >= 6
    assert [path.name for path in NOTEBOOKS if path.name not in manual] == []


@each_notebook
def test_it_runs_cleanly_and_is_stored_with_its_pictures(path, tmp_path):
    stored, fresh = nbformat.read(path, 4), nbformat.read(path, 4)
    NotebookClient(fresh, timeout=240, startup_timeout=240, resources={"metadata": {"path": tmp_path}}).execute()

    assert pictures(stored) == pictures(fresh) > 0
    assert [output.text for output in outputs(fresh) if "Warning" in output.get("text", "")] == []
    assert [
        output for output in outputs(stored) if output.output_type == "error" or output.get("name") == "stderr"
    ] == []
    assert list(tmp_path.iterdir()) == []
    if any(" sweep(" in cell.source for cell in fresh.cells):
        assert "<progress" in json.dumps(outputs(fresh))
