"""Opens saved runs."""

from aether_widgets._api.bookmarks import note_loading
from aether_widgets._api.run import Run, checked_limits
from aether_widgets._api.wrapping import wrap
from aether_widgets._base import describe, finish
from aether_widgets._engine import CACHE_BYTES, MEMORY_LIMIT
from aether_widgets._files import FilePath, Refusal, as_path, open_to_read, read_run
from aether_widgets._rules import RuleFunction


def load(
    path: FilePath,
    rule: RuleFunction | None = None,
    *,
    memory_limit: int = MEMORY_LIMIT,
    cache_bytes: int = CACHE_BYTES,
) -> Run:
    """Opens a file written by `Run.save`. If the run had your own rule, pass that as `rule`."""

    def function_named(name: str | None) -> RuleFunction | None:
        if name is None and rule is not None:
            raise Refusal("uses a built-in rule, so pass no rule")
        if name is not None and not callable(rule):
            raise Refusal(
                f"was made with a custom rule named {describe(name)}. "
                "In Python, pass that function: load(path, rule=...)"
            )
        return rule

    limits = checked_limits(memory_limit, cache_bytes)
    with open_to_read(path) as file:
        saved = finish(read_run(file, as_path(path).name, function_named, *limits))
    run = wrap(Run, saved.timeline)
    note_loading(run, saved.bookmark)
    return run
