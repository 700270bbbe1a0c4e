"""Where the package is running, and what is different in a browser."""

import sys
from importlib import resources
from typing import Any

IN_BROWSER: bool = sys.platform == "emscripten"  # Pyodide, as in JupyterLite


def notebook_shell() -> Any:
    """IPython's shell if this is a notebook's kernel, and else None. It imports nothing."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    return shell if hasattr(shell, "kernel") else None


def to_page(data: Any) -> Any:
    """For JSON that goes to the page. Pyodide would make None `undefined`, which JSON drops."""
    return _replaced(data, None, _null()) if IN_BROWSER else data


def from_page(data: Any) -> Any:
    """For JSON that comes from the page. Pyodide gives `null` a value of its own."""
    return _replaced(data, _null(), None) if IN_BROWSER else data


def _null() -> Any:
    from pyodide.ffi import jsnull

    return jsnull


def _replaced(data: Any, old: Any, new: Any) -> Any:
    if isinstance(data, dict):
        return {key: _replaced(value, old, new) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_replaced(item, old, new) for item in data]
    return new if data is old else data


def static_text(package: str, name: str) -> str:
    """Reads a file in a package's `static` folder."""
    return (resources.files(package) / "static" / name).read_text("utf-8")
