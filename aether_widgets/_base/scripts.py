"""Gets the browser's modules to a page as they are written, with no JavaScript build.

This file imports nothing of the package, since the wheel's build runs it too.
"""

import base64
import hashlib
import json
import re
from pathlib import Path

EXTENSION_NAME = "aether-widgets"
LAB_EXTENSION = Path(__file__).parents[1] / "_panel" / "labextension"
_SHARED_WITH_WIDGETS = LAB_EXTENSION.parent / "views" / "static" / "records.js"
_RELATIVE_IMPORT = re.compile(r'(?<= from ")\./([\w.]+)(?=";$)', re.M)


def widget_module(path: Path) -> str:
    """A module whose imports are written into it, since a widget's script has no address."""

    def as_address(name: re.Match[str]) -> str:
        source = widget_module(path.with_name(name[1])).encode()
        return f"data:text/javascript;base64,{base64.b64encode(source).decode()}"

    return _RELATIVE_IMPORT.sub(as_address, path.read_text("utf-8"))


def write_extension(folder: Path, *further_scripts: Path) -> str:
    """Writes the JupyterLab extension, with the scripts of further folders laid over its own.

    Browsers are told to keep an extension's files for a year, so the scripts go in a folder that
    is named after their content. Returns that folder's path within the extension.
    """
    folders = LAB_EXTENSION / "static", *further_scripts
    paths = (path for source in folders for path in sorted(source.glob("*.js")))
    scripts = {path.name: path.read_bytes() for path in (_SHARED_WITH_WIDGETS, *paths)}
    place = f"static/{hashlib.sha256(b''.join(scripts.values())).hexdigest()[:12]}"
    (folder / place).mkdir(parents=True)
    for name, script in scripts.items():
        (folder / place / name).write_bytes(script)
    package = json.loads((LAB_EXTENSION / "package.json").read_bytes())
    package["jupyterlab"]["_build"]["load"] = f"{place}/entry.js"
    (folder / "package.json").write_text(json.dumps(package), "utf-8")
    return place
