"""`aether-widgets handout` and `mark`."""

from argparse import Namespace
from pathlib import Path

from aether_widgets._base.errors import InputError, errors_at
from aether_widgets._base.text import printable
from aether_widgets._base.work import finish
from aether_widgets._cli.messages import print_safely
from aether_widgets._cli.outputs import claimed
from aether_widgets._files.disk import as_path, read_bytes, write_text
from aether_widgets._teaching.course import Course, packaged_course
from aether_widgets._teaching.feedback import feedback_pages
from aether_widgets._teaching.gradebooks import Gradebook
from aether_widgets._teaching.marking import class_summary, mark_class, marks_csv

_LARGEST_ROSTER_BYTES = 50_000_000
_BYTE_ORDER_MARK = "\ufeff"  # or Excel would garble every name that is not ASCII


def handout(options: Namespace) -> None:
    from aether_widgets._cli.handout.folders import write_copies  # slow to import

    solved, target = as_path(options.solved), as_path(options.folder)
    write_copies(solved, target, options.include, options.force, print_safely)


def mark(options: Namespace) -> None:
    roster = as_path(options.roster) if options.roster else None
    if options.column and not roster:
        raise InputError("--column is about a gradebook. Name that with --roster.")
    marked = roster and roster.with_name(f"{roster.stem}-marked.csv")
    if roster and options.output and as_path(options.output).resolve() == roster.resolve():
        raise InputError(f"-o would replace the roster. Its copy with the scores will be {marked}.")
    with claimed(options.output, options.force), claimed(marked, options.force):
        gradebook = roster and _gradebook_at(roster, options.column)
        course = _course_at(options.course)
        not_handed_in = [path for path in (roster, marked) if path]
        students = finish(mark_class(as_path(options.folder), course, not_handed_in))
        news = [class_summary(students, course)]
        if gradebook:
            with errors_at(str(roster)):
                news.append(printable(f"Wrote {marked}. {gradebook.enter(students)}"))
        if options.feedback:
            pages = dict(feedback_pages(students, course))
            _write_feedback(pages, as_path(options.feedback), options.force)
        if options.output:
            write_text(options.output, _BYTE_ORDER_MARK + marks_csv(students, course))
        if gradebook and marked:
            write_text(marked, _BYTE_ORDER_MARK + gradebook.text())
    print_safely("\n\n".join(news))


def _gradebook_at(path: Path, column: str | None) -> Gradebook:
    content = read_bytes(path, _LARGEST_ROSTER_BYTES)
    with errors_at(str(path)):
        return Gradebook(content, column)


def _course_at(folder: str | None) -> Course:
    if not folder:
        return packaged_course()
    from aether_widgets._cli.handout.folders import course_in  # slow to import

    return course_in(as_path(folder), print_safely)


def _write_feedback(pages: dict[str, str], folder: Path, may_overwrite: bool) -> None:
    for name in pages:
        if (folder / name).exists() and not may_overwrite:
            raise InputError(f"{folder / name} exists. Add --force to replace it.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, page in pages.items():
        write_text(folder / name, page)
