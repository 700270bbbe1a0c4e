"""Has JupyterLite build its apps, and sets them up for the course."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from importlib import metadata, util
from pathlib import Path
from typing import Any

from aether_widgets._base.errors import AetherError
from aether_widgets._base.platform import static_text
from aether_widgets._base.scripts import EXTENSION_NAME, write_extension
from aether_widgets._cli.site.distribution import ENTRY_SCRIPT, PRELOADED

_TOOLS = ("jupyterlite_core", "jupyterlite_pyodide_kernel", "wheel")
# A teacher's other JupyterLab extensions would slow every visit, and may need a server.
_EXTENSIONS = {
    "anywidget": "anywidget",
    "jupyterlab_widgets": "@jupyter-widgets/jupyterlab-manager",
    "jupyterlite_pyodide_kernel": "@jupyterlite/pyodide-kernel-extension",
}
# The site's extension is JupyterLab's with these added. Their plugin.js takes the place of its own.
_SITE_SCRIPTS = Path(__file__).with_name("static")
_KERNEL_PLUGIN = "@jupyterlite/pyodide-kernel-extension:kernel"
# Pyodide looks for a wheel from the kernel's script, in extensions/@jupyterlite/<name>/static.
_FROM_KERNEL_TO_SITE = "../../../../"
_SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},  # see saving.js
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false"},
}
_FRONT_PAGE_CONSOLE = {
    "disabledExtensions": [
        "@jupyterlite/repl-extension:console",  # it would run any code written in the address
        "@jupyterlite/application-extension:service-worker-manager",  # only files need it
    ],
    # Within another site's page, a browser may allow no storage.
    "enableMemoryStorage": True,
    "contentsStorageDrivers": ["memoryStorageDriver"],
    "settingsStorageDrivers": ["memoryStorageDriver"],
    "workspacesStorageDrivers": ["memoryStorageDriver"],
}
_LINES_OF_A_COMPLAINT = 8


def require_tools() -> None:
    if not all(map(util.find_spec, _TOOLS)):
        needs = metadata.requires("aether-widgets") or ()
        pins = {
            need.partition(";")[0].strip()
            for need in needs
            if need.startswith(("jupyterlite", "wheel"))
        }
        raise AetherError(
            "Building a site needs the tools in the extra named site. "
            f"To get them, run: pip install {' '.join(sorted(pins))}"
        )


def build_apps(
    site: Path, scratch: Path, contents: Path, wheels: list[Path], pyodide: Path | None
) -> str:
    """Builds the site's apps. Returns the folder of its scripts, from the top of the site."""
    source = scratch / "lite"
    packages = [*PRELOADED, *map(_address_of, wheels)]
    kernel: dict[str, Any] = {"loadPyodideOptions": {"packages": packages}}
    if pyodide:
        kernel |= {"pyodideUrl": f"./pyodide/{ENTRY_SCRIPT}", "disablePyPIFallback": True}
    _write_config(
        source,
        appName="Aether Widgets",
        exposeAppInBrowser=True,
        litePluginSettings={_KERNEL_PLUGIN: kernel},
        settingsOverrides=_SETTINGS,
    )
    _write_config(source / "repl", **_FRONT_PAGE_CONSOLE)
    scripts = write_extension(scratch / EXTENSION_NAME, _SITE_SCRIPTS)
    extensions = [*map(_installed_extension, _EXTENSIONS), scratch / EXTENSION_NAME]
    _run_jupyterlite(source, contents, extensions, site)

    shutil.copytree(wheels[0].parent, site / "wheels")
    if pyodide:
        pyodide.rename(site / "pyodide")
    (site / ".nojekyll").touch()  # or GitHub Pages may leave out files
    for page in site.glob("*/index.html"):
        script = f"<head>\n<script>{static_text(__package__, 'fresh.js')}</script>"
        page.write_text(page.read_text("utf-8").replace("<head>", script, 1), "utf-8")
    return f"extensions/{EXTENSION_NAME}/{scripts}"


def _address_of(wheel: Path) -> str:
    """The query keeps browsers from using an earlier site's wheel. Pyodide wants the name last."""
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()[:12]
    return f"{_FROM_KERNEL_TO_SITE}wheels/{wheel.name}?{digest}/{wheel.name}"


def _write_config(folder: Path, **options: Any) -> None:
    folder.mkdir()
    config = {"jupyter-lite-schema-version": 0, "jupyter-config-data": options}
    (folder / "jupyter-lite.json").write_text(json.dumps(config), "utf-8")


def _installed_extension(package: str) -> Path:
    ending = f"share/jupyter/labextensions/{_EXTENSIONS[package]}/package.json"
    for path in metadata.files(package) or ():
        if path.as_posix().endswith(ending):
            return Path(path.locate()).resolve().parent
    raise AetherError(f"The browser's part of {package} is missing. Install {package} again.")


def _run_jupyterlite(source: Path, contents: Path, extensions: list[Path], site: Path) -> None:
    command = [
        *(sys.executable, "-m", "jupyterlite_core", "build", "--no-sourcemaps"),
        *("--contents", str(contents), "--output-dir", str(site), "--ignore-sys-prefix"),
        *(f"--LiteBuildConfig.federated_extensions={folder}" for folder in extensions),
    ]
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("JUPYTERLITE_")
    }
    done = subprocess.run(
        command, cwd=source, env=environment | {"PYTHONUTF8": "1"}, capture_output=True
    )
    if done.returncode:
        complaint = (done.stderr or done.stdout).decode(errors="replace").splitlines()
        raise AetherError(f"JupyterLite failed: {' '.join(complaint[-_LINES_OF_A_COMPLAINT:])}")
