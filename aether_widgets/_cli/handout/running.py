"""Runs a solved notebook to learn its exercises, and the copy to prove that it solves none."""

import json
import os
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from aether_widgets._base.errors import InputError
from aether_widgets._cli.handout.cell_code import statements_of
from aether_widgets._teaching.course import Definition
from aether_widgets._teaching.notebooks import Notebook

_ASK_FOR_DEFINITIONS = (
    "import json, aether_widgets._teaching.course as course\nprint(json.dumps(course.DEFINITIONS))"
)
_LEAST_PATIENCE_SECONDS = 10


def run_notebook(notebook: Any, folder: Path) -> list[Definition]:
    """Fills in its outputs, and gives the exercises that it sets."""
    notebook.cells.append(nbformat.v4.new_code_cell(_ASK_FOR_DEFINITIONS))
    _execute(notebook, folder)
    printed = "".join(output.get("text", "") for output in notebook.cells.pop().outputs)
    return [Definition(*fields) for fields in json.loads(printed)]


def require_nothing_to_pass(student: Any, folder: Path, solved_in_seconds: float) -> None:
    """Runs a students' copy one statement at a time, so that a blank that fails hides nothing.

    A blank may also make a loop endless, so a statement is interrupted once it has taken far longer
    than the whole solved notebook did.
    """
    code = (cell.source for cell in student.cells if cell.cell_type == "code")
    pieces = [
        nbformat.v4.new_code_cell(piece) for source in code for piece in statements_of(source)
    ]
    trial = nbformat.v4.new_notebook(cells=pieces)
    patience = max(_LEAST_PATIENCE_SECONDS, round(3 * solved_in_seconds))
    _execute(trial, folder, allow_errors=True, timeout=patience, interrupt_on_timeout=True)
    for name, record in Notebook(trial).records().items():
        if record["verdict"] == "right":
            raise InputError(
                f"The students' copy would show the solution of {name}: it passes as it stands. "
                "End its line with # SOLUTION, or put it between # BEGIN SOLUTION and "
                "# END SOLUTION."
            )


def _execute(notebook: Any, folder: Path, **options: Any) -> None:
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        record_timing=False,
        store_widget_state=False,
        resources={"metadata": {"path": folder}},
        extra_arguments=["--log-level=ERROR"],
        **options,
    )
    try:
        client.execute(env=os.environ | {"AETHER_WIDGETS_PROGRESS": "0"})
    except CellExecutionError as error:
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        failed = code[client.code_cells_executed - 1].source.strip().splitlines()[-1]
        raise InputError(
            f"The cell that ends with `{failed}` raised {error.ename}: {error.evalue}"
        ) from None
    except DeadKernelError:
        raise InputError("Its kernel died.") from None
