"""Puts the JupyterLab extension into the wheel, under names that change with its content."""

import runpy
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Extension(BuildHookInterface):
    def initialize(self, version, build_data):
        scripts = runpy.run_path(str(Path(self.root, "aether_widgets", "_base", "scripts.py")))
        self.folder = tempfile.TemporaryDirectory()
        scripts["write_extension"](Path(self.folder.name))
        place = f"share/jupyter/labextensions/{scripts['EXTENSION_NAME']}"
        build_data["shared_data"][self.folder.name] = place

    def finalize(self, version, build_data, artifact_path):
        self.folder.cleanup()
