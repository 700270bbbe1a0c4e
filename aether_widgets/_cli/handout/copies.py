"""Turns a solved notebook into the students' copy, in which each `exercise` is a `check`."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

from aether_widgets._base.errors import InputError
from aether_widgets._cli.handout.cell_code import replaced, tree_of
from aether_widgets._cli.handout.solution_marks import is_secret, remove_solutions
from aether_widgets._teaching.course import Definition
from aether_widgets._teaching.exercises import GridExercise, RuleExercise, exercise_from
from aether_widgets._teaching.notebooks import Notebook
from aether_widgets._teaching.records import METADATA_KEY

# The teacher's own answers, the state of panels, and Otter's tests
_PRIVATE_METADATA = METADATA_KEY, "widgets", "otter"


def sets_exercises(notebook: Any) -> bool:
    """In any way, so that one which is not written as the manual says is refused and not missed."""
    code = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    for node in (node for text in code if "exercise" in text for node in ast.walk(tree_of(text))):
        match node:
            case (
                ast.Attribute(attr="exercise")
                | ast.alias("exercise")
                | ast.Call(ast.Name("exercise"))
            ):
                return True
    return False


def student_copy(solved: Any, definitions: list[Definition]) -> Any:
    """It has no outputs, so that it is plain what has not been run."""
    for name, _, problem in definitions:
        if problem:
            raise InputError(f"The solution of {name} does not pass its own check. {problem}")
    keys, notebook = {name: key for name, key, _ in definitions}, copy.deepcopy(solved)
    notebook.cells = [cell for cell in notebook.cells if not is_secret(cell)]
    for stored in _PRIVATE_METADATA:
        notebook.metadata.pop(stored, None)
    # A site finds its kernel by this, and a notebook that was never run lacks it.
    notebook.metadata.setdefault("language_info", {"name": "python"})
    for cell in notebook.cells:
        own_keys: list[str] = []
        if cell.cell_type == "code":
            cell.source, own_keys = with_checks(cell.source, keys)
            cell.outputs, cell.execution_count = [], None
        remove_solutions(cell)
        if own_keys:
            cell.metadata[METADATA_KEY] = {"exercises": own_keys}
    _require_checks_and_no_reference(Notebook(notebook), keys)
    return notebook


def with_checks(source: str, keys: dict[str, str]) -> tuple[str, list[str]]:
    """Makes each `exercise` a `check`, or else just its `Prediction`, and lists the keys used."""
    used: list[str] = []
    for call in sorted(_exercise_calls(source), key=lambda call: call.lineno, reverse=True):
        name = call.args[0].value if call.args and isinstance(call.args[0], ast.Constant) else None
        if len(call.args) != 2 or not isinstance(name, str) or name not in keys:
            raise InputError(
                'Write each exercise as aw.exercise("its-name", solution), where it will run: '
                f"not as {ast.unparse(call)[:60]}"
            )
        solution, indent = call.args[1], " " * call.col_offset
        if isinstance(exercise_from(keys[name]), GridExercise):
            new = ast.get_source_segment(source, solution) or ""
        else:
            answer = solution.id if isinstance(solution, ast.Name) else "..."
            parts = "".join(
                f"{indent}    {part},\n" for part in (f'"{name}"', answer, f'key="{keys[name]}"')
            )
            new = f"{ast.unparse(call.func).removesuffix('exercise')}check(\n{parts}{indent})"
        source = replaced(source, call, new)
        used.insert(0, keys[name])
    return source, used


def _exercise_calls(source: str) -> Iterator[ast.Call]:
    for node in ast.walk(tree_of(source)):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", None) == "exercise":
            yield node


def _require_checks_and_no_reference(student: Notebook, keys: dict[str, str]) -> None:
    """A function that was given as `expected` passes no check in the copy, yet gives it away."""
    code = student.text("code")
    statements = {ast.unparse(node) for cell in student.code for node in tree_of(cell).body}
    for name, key in keys.items():
        each = exercise_from(key)
        if key not in student.exercise_keys() or not (
            key in code or isinstance(each, GridExercise)
        ):
            raise InputError(
                f"The students' copy would lack {name}. Write it as aw.exercise(...), outside any "
                "solution."
            )
        if isinstance(each, RuleExercise) and isinstance(each.against, dict):
            functions = ast.parse(each.against["source"]).body
            *_, reference = (node for node in functions if isinstance(node, ast.FunctionDef))
            if ast.unparse(reference) in statements:
                raise InputError(
                    f"The students' copy would show the solution of {name}, which is "
                    f"{reference.name}. Put it between # BEGIN SOLUTION and # END SOLUTION."
                )
