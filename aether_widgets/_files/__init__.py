"""Reads and writes runs, grids and tables."""

from aether_widgets._files.boxed_table import boxed_table
from aether_widgets._files.disk import (
    FilePath,
    as_path,
    clear_partial_files,
    make_folder,
    open_to_read,
    read_bytes,
    replacing,
    require_folder,
    require_size,
    write_text,
)
from aether_widgets._files.grid_files import (
    GridSource,
    grid_suffix,
    read_grid,
    read_grid_file,
    rule_in,
    write_grid_file,
)
from aether_widgets._files.reading.outcome import (
    LAYOUTS,
    Answer,
    Doubt,
    DoubtError,
    GridFile,
    ReadOptions,
    as_keyword,
)
from aether_widgets._files.run_format import Bookmark
from aether_widgets._files.run_reading import (
    Contents,
    Refusal,
    is_saved_run,
    read_contents,
    read_run,
)
from aether_widgets._files.run_writing import write_run
from aether_widgets._files.tables import Table, csv_text, table_of

__all__ = [
    "LAYOUTS",
    "Answer",
    "Bookmark",
    "Contents",
    "Doubt",
    "DoubtError",
    "FilePath",
    "GridFile",
    "GridSource",
    "ReadOptions",
    "Refusal",
    "Table",
    "as_keyword",
    "as_path",
    "boxed_table",
    "clear_partial_files",
    "csv_text",
    "grid_suffix",
    "is_saved_run",
    "make_folder",
    "open_to_read",
    "read_bytes",
    "read_contents",
    "read_grid",
    "read_grid_file",
    "read_run",
    "replacing",
    "require_folder",
    "require_size",
    "rule_in",
    "table_of",
    "write_grid_file",
    "write_run",
    "write_text",
]
