"""From the rows of a text file or a sheet to the grid that they hold."""

import numpy as np

from aether_widgets._base import plural
from aether_widgets._engine import Array
from aether_widgets._files.reading.cells import BLANK, Rows
from aether_widgets._files.reading.framing import (
    Block,
    even_tail,
    framed,
    with_corner,
    without_titles,
)
from aether_widgets._files.reading.labels import find_labels, lacks_corner
from aether_widgets._files.reading.lookalikes import (
    check_decimal_commas,
    check_digits,
    check_list,
    digits_of,
    listed_cells,
    refuse_melted,
    without_size_line,
)
from aether_widgets._files.reading.numbers import numbers_of
from aether_widgets._files.reading.outcome import Reading


def find_table(rows: Rows, reading: Reading, text: str | None = None) -> tuple[Block, list[str]]:
    """The cells that hold values, and the names of the first few columns if there is a header.

    `text` is what the rows were split from, if they are not those of a sheet.
    """
    check_decimal_commas(rows, reading)
    if text and lacks_corner(rows, text, reading.options):
        header_row = len(rows.widths) - len(even_tail(rows)) - 1
        rows = with_corner(without_titles(rows, reading, header_row))
    else:
        rows = without_size_line(without_titles(rows, reading), reading)
    block = framed(rows, reading)
    if reading.options.layout is None:
        refuse_melted(block)
    header, index = find_labels(block, reading)
    names = block.codes[0, index : index + 3].tolist() if header else []
    return block.without(header, index), [block.book.text(code).lower() for code in names]


def grid_of(block: Block, names: list[str], reading: Reading) -> Array:
    layout = reading.options.layout
    if layout == "digits":
        return digits_of(block)
    if layout is None:
        check_digits(block, reading)
        check_list(block, names, reading)
    blanks = int(np.count_nonzero(block.codes == BLANK))
    if blanks and not block.codes.all():  # where zeros are written, a blank may be a mistake
        reading.notes.append(f"Read {plural(blanks, 'blank cell')} as 0.")
    numbers = numbers_of(block, reading.options)
    return listed_cells(numbers, names, reading) if layout == "list" else numbers
