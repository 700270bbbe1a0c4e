import io
import pickle
import subprocess
import sys
import tracemalloc
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aether_widgets as aw
from aether_widgets._files.cell_blocks import DoubtError
from aether_widgets._files.grid_files import grid_csv
from tests.reading import parse_grid

pytestmark = pytest.mark.filterwarnings("ignore:grid:UserWarning")

GRID = [[0, 12, 0], [-5, 1000, 7], [0, 3, 0]]
CLEAN = "0,12,0\n-5,1000,7\n0,3,0\n"
BLANKS = ",12,\n-5,1000,7\n,3,\n"
ESRI = "ncols 3\nnrows 3\nxllcorner 0.5\nyllcorner 0.5\ncellsize 1\nNODATA_value -9999\n"
OCTAVE = "# Created by Octave\n# name: a\n# type: "


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def savetxt(array, **options):
    file = io.StringIO()
    np.savetxt(file, array, header="made with NumPy", **options)
    return file.getvalue()


AS_SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "columns": "   0    12  0\n  -5  1000  7\n   0     3  0",
    "spaces after commas": CLEAN.replace(",", ", "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": BLANKS.replace(",", "\t").encode("utf-16"),
    "UTF-16 the other way round": f"\ufeff{CLEAN}".encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank cells": BLANKS,
    "trailing empty rows": CLEAN + ",,\n,,\n\n",
    "blank cells and empty lines": "\n" + BLANKS + "\n\n",
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "title": "Step 3, from the lab; by 2 of us\n" + CLEAN,
    "padded title": "Étape 3;;\n;;\n".encode("cp1252") + CLEAN.replace(",", ";").encode(),
    "title over columns": "My first grid\n\n" + CLEAN.replace(",", " "),
    "short title over columns": "My grid\n" + CLEAN.replace(",", " "),
    "title with a number": "A grid at step 3\n" + CLEAN.replace(",", " "),
    "title over blanks": "Grid\n" + BLANKS,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "pandas": pd.DataFrame(GRID).to_csv(),
    "pandas floats": pd.DataFrame(GRID, dtype=float).to_csv(sep=";", decimal=","),
    "pandas names": pd.DataFrame(GRID, columns=list("abc")).to_csv(),
    "pandas names only": pd.DataFrame(GRID, columns=list("abc")).to_csv(index=False),
    "pandas offsets": pd.DataFrame(GRID, [-1, 0, 1], [-1, 0, 1]).to_csv(),
    "pandas printed": pd.DataFrame(GRID).to_string(),
    "title and pandas": "Results\n" + pd.DataFrame(GRID).to_csv(),
    "pandas labels as floats": pd.DataFrame(GRID, [0.0, 1, 2], [0.0, 1, 2]).to_csv(),
    "a margin": ",,,,\n" + "".join(f",{row},\n" for row in CLEAN.split()) + ",,,,\n",
    "names of rows": "a,0,12,0\nb,-5,1000,7\nc,0,3,0\n",
    "a header over a gap": "a,b,c\n\n" + CLEAN,
    "fenced": f"```\n{CLEAN}```\n",
    "12.0": CLEAN.replace("12", "12.0"),
    "Unicode minus": CLEAN.replace("-", "−"),
    "quoted thousands": CLEAN.replace("1000", '"1,000"'),
    "savetxt": savetxt(GRID),
    "savetxt with three places": savetxt(GRID, fmt="%.3f"),
    "three places after a comma": savetxt(GRID, fmt="%.3f", delimiter=";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("12", '"12,00"'),
    "R with rows picked out": '"a" "b" "c"\n"9" 0 12 0\n"2" -5 1000 7\n"4" 0 3 0\n',
    "pandas printed with rows picked out": pd.DataFrame(GRID, [9, 2, 4], list("abc")).to_string(),
    "Octave": "# Created by Octave\n# name: a\n# type: matrix\n# rows: 3\n# columns: 3\n" + CLEAN,
    "ESRI": ESRI + "0 12 0 -5\n1000 7 0 3 0\n",
    "boxed": str(aw.Run("aether", GRID)[0]),
    "npy": npy(np.array(GRID, ">i2")),
    "npy floats": npy(np.asfortranarray(GRID, float)),
}
REFUSED = {
    "1,2\n3,x\n": "row 2, column 2: 'x' is not",
    "x,2\n3,4\n": "row 1, column 1",
    "NaN,NaN\n3,4\n": "row 1, column 1",
    "Title\n1,2\n3,4.5\n": "row 3, column 2.*fractions",
    "1;1.000\n3;4\n": "row 1, column 2.*ambiguous",
    "1;1,000\n3;4\n": "row 1, column 2.*ambiguous",
    "1,000\n2,000\n": "row 1, column 2.*thousands",
    "1,2\n3,1.23457E+15\n": "row 2, column 2.*rounded",
    "1,2\n3,4-1\n": "row 2, column 2",
    "1,2,3\n4,5\n": "row 2, column 3",
    "1,2\n\n3,4\n": "row 2, column 1.*empty line",
    "3 3\n" + CLEAN.replace(",", " "): "row 2, column 3.*but row 1 has 2",
    "3\n" + CLEAN: "row 2, column 2.*but row 1 has 1",
    "....\n##..\n.#..\n....\n": "row 2: '##..'",
    "#..\n##.\n...\n": "row 1: '#..'",
    "5,5\n#NV,2\n3,4\n": "row 2, column 1",
    "north 1\nsouth 1 2\neast 3 4\n": "row 2, column 3",
    "1,2\n3,4\nTotal,10\n": "row 3, column 1",
    CLEAN.encode("utf-16-be"): "not text",
    "1," + "9" * 1001: "column 2.*1,000 digits",
    "a word\n" * 20_001 + CLEAN: "more than 20,000 lines of words",
    "0,1,2\n5,5,5\n": "row 1, column 1.*header=",
    "0,5\n1,5\n2,5\n": "row 1, column 1.*index=",
    ",,1\n0,5,5\n1,5,5\n2,5,5\n": "row 1, column 1.*header=",
    pd.DataFrame(GRID).iloc[1:].to_csv(): "row 1, column 1.*header=",
    pd.DataFrame(GRID).iloc[::-1].to_csv(): "row 1, column 1.*header=",
    ",1,2\n1,5,6\n2,7,8\n": "row 1, column 1.*corner",
    "row,a,b\n1,5,5\n2,5,5\n3,5,5\n": "row 2, column 1.*index=",
    "5,5\n#####,2\n3,4\n": "row 2, column 1",
    "5\n  7\n    9\n": "3 columns.*each zero",
    "l0,,\n,5,\n,,7\n": "row 1, column 1",
    f"{aw.Run('aether', 5)[1]}\n" * 2: "row 9.*second table",
    "1,1E+06\n": "column 2.*rounded",
    "1,1.23457e+11\n": "column 2.*rounded",
    "1,1.23e+06\n": "column 2.*rounded",
    "1,1e+15\n": "column 2.*rounded",
    "0.000 1.250\n": "column 2.*fractions",
    "P1\n4 3\n0110\n1001\n": "promises 3 by 4 cells, and it has 8",
    "P1\n1 1\n0 1\n": "promises 1 by 1 cells, and it has 2",
    ",some 5,\n6,,7\n": "row 1 could be a title",
    "P2\n2 1\n9\n4 10\n": "picture is damaged",
    ESRI + "1 2 3\n": "promises 3 by 3 cells, and it has 3",
    "P3\n1 1\n255\n1 2 3\n": "in colour",
    b"P5\n2 1\n255\n\0\1": "not text",
    ESRI + "1 2 3\n4 5 -9999\n7 8 9\n": "row 2, column 3.*no data",
    "%%MatrixMarket matrix coordinate integer general\n2 2 1\n1 2 7\n": "Matrix Market",
    OCTAVE + "sparse matrix\n# nnz: 1\n# rows: 2\n# columns: 2\n1 2 7\n": "does not list its rows",
    OCTAVE + "diagonal matrix\n# rows: 2\n# columns: 2\n5\n7\n": "does not list its rows",
    OCTAVE + "int32 matrix\n# ndims: 2\n 1 2\n 5\n 7\n": "does not list its rows",
    (OCTAVE + "matrix\n# rows: 1\n# columns: 2\n5 0\n") * 2: "row 7, column 1",
    "[M2] (golly 4.2)\n#R B3/S23\n4 0 0 0 1\n": "macrocell",
    "variable,value\na,5\na,6\nb,7\nb,8\n": "row 2, column 1: 'a'",
    repr(np.array(GRID)): "row 3, column 4",
    str(np.array(GRID)): "row 1, column 1",
    str(GRID): "row 1, column 1",
    "     [,1] [,2]\n[1,]    7    8\n": "row 2, column 3",
    "": "no numbers",
    "Only a title": "no numbers",
    b"PK\x03\x04sheet": "Save the sheet as CSV",
    npy(np.array([[1, 2.5]])): "row 1, column 2",
    npy(np.array([1e300])): "not an exact integer",
    npy(np.array([1, None])): "holds objects",
    npy(np.array(["1"])): "must hold integers",
    npy(GRID) * 2: "more than one array",
    npy(np.ones(9, int))[:-3]: "cut short",
}


def read(tmp_path, content, **options):
    (tmp_path / "grid").write_bytes(content.encode() if isinstance(content, str) else content)
    return aw.read_grid(tmp_path / "grid", **options).tolist()


@pytest.mark.parametrize("form", AS_SAVED)
def test_files_as_people_save_them(tmp_path, form):
    assert read(tmp_path, AS_SAVED[form]) == GRID


@pytest.mark.parametrize(("content", "cause"), REFUSED.items(), ids=REFUSED.values())
def test_doubts_name_the_row_and_column(tmp_path, content, cause):
    with pytest.raises(aw.InputError, match=cause):
        read(tmp_path, content)


def test_doubts_can_be_settled(tmp_path):
    with pytest.raises(aw.InputError, match="not row numbers"):
        read(tmp_path, CLEAN, header=0)
    assert read(tmp_path, "3 3\n" + CLEAN.replace(",", " "), header=True) == GRID
    assert read(tmp_path, "0,1\n5,6\n", header=True) == [[5, 6]]
    assert read(tmp_path, "0,1\n5,6\n", header=False) == [[0, 1], [5, 6]]
    assert read(tmp_path, "0,5\n1,6\n2,7\n", index=True) == [[5], [6], [7]]


@pytest.mark.parametrize(
    ("content", "grid"),
    [
        ('"V1" "V2" "V3"\n"1" 7 8 9\n', [[7, 8, 9]]),
        ('"V1","V2","V3"\n"1",7,8,9\n', [[7, 8, 9]]),
        ("V1 V2 V3\n1 7 8 9\n", [[7, 8, 9]]),
        ("   a  b  c\n0  7  8  9\n", [[7, 8, 9]]),
        ("My first grid\n1 7 8 9\n", [[1, 7, 8, 9]]),
        ("1e+06,-2e+05,1.5e+07\n", [[10**6, -200_000, 15_000_000]]),
        ("1e+06;1,5e+07\n", [[10**6, 15_000_000]]),
        ("a,b,\n4,5,\n6,7,\n", [[4, 5], [6, 7]]),
        ("Start,,\n5,,\n", [[5, 0, 0]]),
        ("0.000 1.000\n", [[0, 1]]),
        ("P1\n# a bar\n4 2\n0110\n1 0 0 1\n", [[0, 1, 1, 0], [1, 0, 0, 1]]),
        ("P2\n1 3\n255\n7\n8\n9\n", [[7], [8], [9]]),
    ],
)
def test_what_other_programs_write(tmp_path, content, grid):
    assert read(tmp_path, content) == grid


@pytest.mark.parametrize("white", [1, 7, 100, 254, 255, 256, 1000, 65535])
def test_a_grey_picture_keeps_its_values(tmp_path, white):
    values = list(range(white + 1))
    content = f"P2\n{white + 1} 1\n{white}\n" + "\n".join(map(str, values))
    assert read(tmp_path, content) == [values]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("content", "grid"),
    [
        ("1,1,,1,,\n", [[1, 1, 0, 1, 0, 0]]),
        (",,\n,,\n,,8\n,,\n", [[0, 0, 0], [0, 0, 0], [0, 0, 8], [0, 0, 0]]),
        ("4,,\n,,\n,,6\n", [[4, 0, 0], [0, 0, 0], [0, 0, 6]]),
        ("1,2\n3,4\n5,6\n", [[1, 2], [3, 4], [5, 6]]),
        ("8,0\n40,0\n", [[8, 0], [40, 0]]),
        ("2 2\n5 6\n7 8\n", [[2, 2], [5, 6], [7, 8]]),
        ("1 1 5\n1 2 6\n2 1 7\n2 2 8\n", [[1, 1, 5], [1, 2, 6], [2, 1, 7], [2, 2, 8]]),
        ("12345\n23456\n", [[12345], [23456]]),
        ("+0,1,2\n5,5,5\n", [[0, 1, 2], [5, 5, 5]]),
        ("  7  10\n300   4\n", [[7, 10], [300, 4]]),
        (f"{2**63},{-(2**63) - 1}\n", [[2**63, -(2**63) - 1]]),
    ],
)
def test_a_plain_rectangle_is_the_grid_as_it_stands(tmp_path, content, grid):
    assert read(tmp_path, content) == grid


@pytest.mark.parametrize("spacer", ["", "\n", '""\n', ",\n"])
def test_the_space_under_a_title_is_no_row(tmp_path, spacer):
    assert read(tmp_path, f"Week 2\n{spacer.lstrip(',')}31\n47\n") == [[31], [47]]
    assert read(tmp_path, f"Week 2,\n{spacer}31,8\n47,9\n") == [[31, 8], [47, 9]]


# The file, the option that settles it, and what each answer gives
DOUBTS = [
    ("0,1\n1,0\n", "header", [[[0, 1], [1, 0]], [[1, 0]]]),
    ("-1,0,1\n7,8,7\n", "header", [[[-1, 0, 1], [7, 8, 7]], [[7, 8, 7]]]),
    ("Step 3\n5 6\n", "header", [[[5, 6]]]),
    ("north,,\nmid,5,\nsouth,,7\n", "header", [[[0, 0], [5, 0], [0, 7]], [[5, 0], [0, 7]]]),
    ("0,5\n1,6\n2,7\n", "index", [[[0, 5], [1, 6], [2, 7]], [[5], [6], [7]]]),
    ("at,a\n-1,5\n0,6\n1,7\n", "index", [[[-1, 5], [0, 6], [1, 7]], [[5], [6], [7]]]),
    (",Start\n5,6\n9,8\n", "index", [[[5, 6], [9, 8]], [[6], [8]]]),
    ("My grid\n1 5 6\n2 7 8\n", "index", [[[1, 5, 6], [2, 7, 8]], [[5, 6], [7, 8]]]),
    ("0110\n1001\n", "layout", [[[110], [1001]], [[0, 1, 1, 0], [1, 0, 0, 1]]]),
    ("010\n111\n", "layout", [[[10], [111]], [[0, 1, 0], [1, 1, 1]]]),
    ("110\n101\n", "layout", [[[110], [101]], [[1, 1, 0], [1, 0, 1]]]),
    ("x,y,value\n4,1,7\n6,1,8\n", "layout", [[[4, 1, 7], [6, 1, 8]], [[7, 0, 8]]]),
    ("Var1,Var2,value\n4,1,7\n5,1,8\n", "layout", [[[4, 1, 7], [5, 1, 8]], [[7], [8]]]),
    ("x,y\n4,1\n5,2\n", "layout", [[[4, 1], [5, 2]], [[1, 0], [0, 1]]]),
    ("4 6\n  8 2\n4   2\n", "layout", [[[4, 6], [8, 2], [4, 2]]]),
    ("7,000\n", "layout", [[[7, 0]]]),
    ("5,00\n40,00\n2,00\n", "decimal", [[[5, 0], [40, 0], [2, 0]], [[5], [40], [2]]]),
    ("1,00\n2,00\n", "decimal", [[[1, 0], [2, 0]], [[1], [2]]]),
    ("7 1.000\n", "decimal", [[[7, 1000]], [[7, 1]]]),
    ("7;1,000\n", "decimal", [[[7, 1000]], [[7, 1]]]),
    ("4,0\n\n0,9\n", "blanks", [[[4, 0], [0, 0], [0, 9]], [[4, 0], [0, 9]]]),
    ("4,0\n,\n0,9\n", "blanks", [[[4, 0], [0, 0], [0, 9]], [[4, 0], [0, 9]]]),
    (",\n1,1\n,\n", "blanks", [[[0, 0], [1, 1], [0, 0]], [[1, 1]]]),
    ("1,1,\n", "blanks", [[[1, 1, 0]], [[1, 1]]]),
    ("0,,4,,\n", "blanks", [[[0, 0, 4, 0, 0]], [[0, 0, 4]]]),
    ("Start,\n,\n5,\n,7\n", "blanks", [[[0, 0], [5, 0], [0, 7]], [[5, 0], [0, 7]]]),
]


@pytest.mark.parametrize("cell", ["12,000.00", "12.000,00", "12 000,0", "12'000.000"])
def test_thousands_beside_decimals(tmp_path, cell):
    assert read(tmp_path, f"7;{cell}\n") == [[7, 12000]]


@pytest.mark.parametrize("cell", ["1.5,00", "1.2.3,0", "12,00.0", "1,000,00", "1.000,5"])
def test_marks_in_the_wrong_places_are_not_dropped(tmp_path, cell):
    with pytest.raises(aw.InputError, match="not a whole number"):
        read(tmp_path, f"7;{cell}\n")


def test_a_list_of_cells_and_a_table_with_such_names(tmp_path):
    content = "row,col,value\n0,1,5\n1,0,6\n2,1,1\n"
    assert read(tmp_path, content, layout="list") == [[0, 5], [6, 0], [0, 1]]
    assert read(tmp_path, content, layout="table", index=False) == [[0, 1, 5], [1, 0, 6], [2, 1, 1]]


@pytest.mark.parametrize(("content", "option", "grids"), DOUBTS)
def test_each_answer_to_a_doubt_settles_it(tmp_path, content, option, grids):
    with pytest.raises(DoubtError, match=f"^grid: .* Pass {option}=") as raised:
        read(tmp_path, content)
    doubt = pickle.loads(pickle.dumps(raised.value))
    assert str(doubt) == str(raised.value)
    assert "=" not in doubt.problem
    answers = [{name: value} for name, value, _ in doubt.remedies]
    assert [read(tmp_path, content, **answer) for answer in answers] == grids


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("1,1,5\n1,1,6\n", {"layout": "list"}, "same place twice"),
        ("1,1,5\n99999,99999,6\n", {"layout": "list"}, "memory limit"),
        ("0110\n101\n", {"layout": "digits"}, "row 2, column 1"),
        ("5,\n", {"layout": "digits", "index": True, "blanks": "zeros"}, "column 2"),
        (CLEAN, {"layout": "long"}, "layout must be"),
        (CLEAN, {"decimal": ";"}, "decimal must be"),
        (CLEAN, {"blanks": True}, "blanks must be"),
        (CLEAN, {"sheet": 0}, "name of a sheet"),
        (CLEAN, {"sheet": "a"}, "not a workbook"),
    ],
)
def test_options_that_do_not_fit(tmp_path, content, options, cause):
    with pytest.raises(aw.AetherError, match=cause):
        read(tmp_path, content, **options)


@pytest.mark.parametrize(
    ("form", "told"),
    [
        ("title", "1 title line: 'Step 3 from the lab; by 2 of us'"),
        ("savetxt", "1 comment line: '# made with NumPy'"),
        ("pandas names", "header row: 'a', 'b', 'c'.*row labels: '0', '1', '2'"),
        ("ESRI", "ESRI grid"),
    ],
)
def test_what_is_left_out_is_told_at_the_callers_line(tmp_path, form, told):
    with pytest.warns(UserWarning, match=told) as warned:
        read(tmp_path, AS_SAVED[form])
    assert [warning.filename for warning in warned] == [__file__]


@pytest.mark.filterwarnings("error")
def test_nothing_is_told_if_nothing_is_left_out_unasked(tmp_path):
    for form in ("clean", "blank cells", "sep line", "trailing empty rows", "boxed", "npy"):
        assert read(tmp_path, AS_SAVED[form]) == GRID
    assert read(tmp_path, AS_SAVED["pandas"], header=True, index=True) == GRID


@pytest.mark.parametrize("cell", ["7", "7.0", '"7"', '"7,000"'])
@pytest.mark.parametrize("shape", [(1, 40_000), (40_000, 1), (200, 200)])
def test_files_of_many_batches(tmp_path, cell, shape):
    text = "\n".join([",".join([cell] * shape[1])] * shape[0]).removesuffix(cell)
    expected = np.full(shape, 7000 if "," in cell else 7, object)
    expected[-1, -1] = 10**30
    assert read(tmp_path, text + str(10**30), decimal=".") == expected.tolist()
    with pytest.raises(aw.InputError, match=f"row {shape[0]}, column {shape[1]}: '1.5'"):
        read(tmp_path, text + "1.5", decimal=".")


@pytest.mark.parametrize(
    ("content", "shape"),
    [
        ("7\n" * 200_000, (200_000, 1)),
        ("1," * 19_999 + "1\n" + ",\n" * 20_000, (1, 20_000)),
        ("#Life 1.06\n" + "1 1\n" * 100_000, (1, 1)),
        ("O\n" * 200_000, (200_000, 1)),
    ],
    ids=["a column", "blank rows", "Life 1.06", ".cells"],
)
def test_memory_follows_the_size_of_the_file(content, shape):
    tracemalloc.start()
    try:
        assert parse_grid(content.encode(), "grid").cells.shape == shape
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_blank_rows_cannot_make_a_huge_grid(tmp_path):
    with pytest.raises(aw.MemoryLimitError, match="20,001 by 20,000"):
        read(tmp_path, ("1," * 19_999 + "1" + "\n" * 20_000) * 2, blanks="zeros")


def test_text_needs_no_library_for_workbooks(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)
    code = "import sys, aether_widgets as aw; aw.read_grid('a.csv'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert "numpy" in loaded
    assert not {"openpyxl", "odfdo", "lxml"} & set(loaded)


def test_a_blank_border_around_the_pattern_is_kept(tmp_path):
    assert read(tmp_path, ",,\n,101,\n,,\n\n") == [[0, 0, 0], [0, 101, 0], [0, 0, 0]]


def test_grids_write_back(tmp_path):
    huge, deep = aw.Run("aether", -(10**30))[2], aw.Run("aether", 999, 4)[2]
    for grid, name in ((huge, "a.csv"), (deep, "a.npy")):
        aw.write_grid(grid, tmp_path / name)
        assert np.array_equal(aw.read_grid(tmp_path / name), grid)
        assert np.array_equal(read(tmp_path, str(grid)), grid)
    for grid, name in ((huge, "b.npy"), (deep, "b.csv"), (huge, "b.xlsx"), (huge, "no/b.csv")):
        with pytest.raises(aw.InputError):
            aw.write_grid(grid, tmp_path / name)


@settings(max_examples=300)
@given(data=st.data(), width=st.integers(1, 4))
def test_any_written_grid_reads_back(data, width):
    cells = st.integers(-1, 3) | st.sampled_from([101, 110]) | st.integers()
    rows = data.draw(
        st.lists(st.lists(cells, min_size=width, max_size=width), min_size=1, max_size=4)
    )
    assert parse_grid(grid_csv(np.array(rows, object)).encode(), "a").cells.tolist() == rows


@pytest.mark.parametrize(
    ("grid", "text"),
    [
        ([[0, 1, 2], [7, 7, 7]], "+0,1,2\n7,7,7\n"),
        ([[-1, 0, 1], [0, 7, 7], [1, 7, 7]], "-1,+0,1\n+0,7,7\n1,7,7\n"),
        ([[101], [110]], "+101\n110\n"),
        (GRID, CLEAN),
    ],
)
def test_what_would_leave_a_doubt_is_written_with_a_mark(tmp_path, grid, text):
    assert grid_csv(np.array(grid)) == text
    assert read(tmp_path, text) == grid


PIECES = st.sampled_from([*'012,;\t -.e"|+#\n\n\n', "ab", "+--+\n", "x1 = 0\n", "sep=;\n", "1,000"])


@settings(max_examples=2000)
@given(
    st.lists(PIECES, max_size=16).map(lambda pieces: "".join(pieces).encode())
    | st.binary(max_size=40)
    | st.builds(
        lambda at, junk: AS_SAVED["npy"][:at] + junk + AS_SAVED["npy"][at + len(junk) :],
        st.integers(6, 80),
        st.binary(min_size=1, max_size=2),
    )
)
def test_any_bytes_give_integers_or_our_error(content):
    with suppress(aw.InputError):
        values = parse_grid(content, "a").cells
        assert values.size
        assert {type(value) for value in values.ravel().tolist()} == {int}


@pytest.mark.parametrize(
    "text",
    [
        "My grid,,\n0,40,0\n40,5,7\nSource: me,,\n",
        "My grid\n0,40,0\n40,5,7\n\nSource: me\nand others\n",
        "Counts of 2024;;\n0;40;0\n40;5;7\n;;\n;;Source: me\n",
    ],
)
def test_a_footer_is_left_out_like_a_title(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    with pytest.warns(UserWarning, match="footer line.*Source: me"):
        assert aw.read_grid(tmp_path / "a.csv").tolist() == [[0, 40, 0], [40, 5, 7]]


@pytest.mark.parametrize("text", ["My grid,,\n1,2,3\n,oops,\n", "My grid\n1\noops\n"])
def test_a_last_word_that_may_be_a_slip_is_blamed_itself(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(aw.InputError, match=r"row 3, column \d: 'oops'"):
        aw.read_grid(tmp_path / "a.csv")
