"""`aether-widgets site`. The site is made aside, so a build that fails changes nothing."""

import os
import socket
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from html import escape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

from aether_widgets import save_image
from aether_widgets._api.examples import FRONT_PRESET, PRESETS
from aether_widgets._base.arguments import as_integer
from aether_widgets._base.errors import InputError
from aether_widgets._base.platform import static_text
from aether_widgets._cli.messages import report
from aether_widgets._cli.site.distribution import copy_distribution
from aether_widgets._cli.site.jupyterlite import build_apps, require_tools
from aether_widgets._cli.site.published_files import PublishedFiles, imports_in, notebook_at
from aether_widgets._cli.site.site_folder import replacing_site
from aether_widgets._cli.site.wheels import write_wheels
from aether_widgets._files.disk import as_path
from aether_widgets._teaching.lesson_copies import START_PAGE, packaged_lessons


def publish(options: Namespace) -> None:
    folder = as_path(options.folder)
    notebooks, pyodide = (path and as_path(path) for path in (options.notebooks, options.pyodide))
    is_served = options.serve or options.room
    with ExitStack() as stack:
        if is_served:  # first, so that a port in use is not found only after the build
            port = as_integer(options.port, "--port", 0, 65535)
            server = stack.enter_context(site_server(folder, port, options.room))
        build_site(folder, notebooks, options.solutions, options.include, pyodide, report)
        report(f"The site is in {folder.resolve()}")
        if options.room:
            address = f"http://{socket.gethostname()}:{server.server_port}/"
            report(f"Anybody on this network can open {address}, or this computer's IP address.")
        if is_served:
            report(f"Open http://127.0.0.1:{server.server_port}/ and press Ctrl-C here to stop.")
            with suppress(KeyboardInterrupt):
                server.serve_forever()


def build_site(
    folder: Path,
    notebooks: Path | None,
    with_solutions: bool,
    included: Sequence[str],
    pyodide: Path | None,
    report: Callable[[str], None],
) -> None:
    require_tools()
    source = notebooks or packaged_lessons()
    for given in (source, pyodide):
        if given and given.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{given} must lie outside the site's folder, {folder}.")
    with replacing_site(folder) as (site, scratch):
        chosen, contents = PublishedFiles(source, with_solutions, included), scratch / "contents"
        chosen.copy_to(contents)
        for news in (f"Publishing {', '.join(chosen.published)}", *chosen.remarks()):
            report(news)
        if pyodide:
            copy_distribution(pyodide, scratch / "pyodide", imports_in(contents))
        report("Compiling the rules for the browser")
        wheels = write_wheels(scratch / "wheels", report)
        report("Building JupyterLite")
        scripts = build_apps(
            site, scratch, contents, wheels, scratch / "pyodide" if pyodide else None
        )
        write_front_page(site, contents, scripts)


def write_front_page(site: Path, contents: Path, scripts: str) -> None:
    preset = PRESETS[FRONT_PRESET]
    save_image(preset.run()[preset.step], site / "poster.png", cell_pixels=1, **preset.view)
    page = Template(static_text(__package__, "front.html")).substitute(
        style=static_text(__package__, "front.css"),
        script=static_text(__package__, "front.js"),
        scripts=scripts,
        lessons="\n".join(_links(contents)),
    )
    (site / "index.html").write_text(page, "utf-8")


def _links(contents: Path) -> list[str]:
    links = []
    for path in sorted(contents.rglob("*.ipynb"), key=lambda path: (len(path.parts), path)):
        name, title = path.relative_to(contents), notebook_at(path).title
        if title or name.name != START_PAGE:  # this page does the work of our own start page
            label = ": ".join([*name.parts[:-1], title or name.stem])
            address = f"notebooks/index.html?path={quote(name.as_posix())}"
            # With an opener, the new tab inherits this one's session, and so who is working.
            link = f'<a rel="opener" href="{address}" target="_blank">{escape(label)}</a>'
            links.append(f'<li data-path="{escape(name.as_posix())}">{link}</li>')
    return links


class _Handler(SimpleHTTPRequestHandler):
    # On Windows, Python takes these from the registry, where they are often wrong.
    extensions_map = {".js": "text/javascript", ".wasm": "application/wasm"}  # noqa: RUF012

    def log_message(self, format: str, *arguments: Any) -> None:
        """A visit makes hundreds of requests."""


class _Server(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # there it would take a port that is in use


def site_server(folder: Path, port: int, is_for_room: bool = False) -> ThreadingHTTPServer:
    """Only this computer can reach it, unless it is for the room."""
    host = "0.0.0.0" if is_for_room else "127.0.0.1"
    try:
        return _Server((host, port), partial(_Handler, directory=str(folder)))
    except OSError as error:
        raise InputError(f"Cannot use port {port}: {error.strerror}. Try another --port.") from None
