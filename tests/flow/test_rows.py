"""`rows: FILE`, as spreadsheets and scripts save it."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowtap.variables import Variables

FLOW = "rows: {}\ntasks: [{{flow: [{{aiAssert: '${{name}} has ${{code}}'}}]}}]"
TABLE = 'name,code\n"Müller, Zoë",004217\nBesançon,1.10\n'
ROWS = ({"name": "Müller, Zoë", "code": "004217"}, {"name": "Besançon", "code": "1.10"})


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode(),
        TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.encode("cp1252"),
        TABLE.replace("name,code", "Name,CODE").encode(),
        "name\tcode\r\nMüller, Zoë\t004217\r\nBesançon\t1.10".encode("utf-16"),
        "sep=;\nname;code;;\nMüller, Zoë;004217;;\n;;;\nBesançon;1.10;;\n\n".encode(),
        f"Test accounts,\nExported,today\n\n{TABLE}".encode(),
        'name , code\r"Müller, Zoë", 004217\rBesançon , 1.10\r'.encode(),
    ],
)
def test_an_export_gives_the_same_rows_however_it_was_saved(folder, content):
    folder.write("data/people.csv", content)
    assert folder.load(FLOW.format("data/people.csv")).rows == ROWS


def test_a_chinese_export_is_read_and_its_encoding_is_told(folder):
    folder.write("a.csv", "name,code\n张三,01\n李四,02\n".encode("gbk"))
    flow = folder.load(FLOW.format("a.csv"))
    assert [row["name"] for row in flow.rows] == ["张三", "李四"]
    assert "read as gb18030" in flow.warnings[0].message


def test_json_keeps_numbers_as_they_are_written(folder):
    folder.write("a.json", '[{"name": "Müller, Zoë", "code": "004217"}, {"code": 1.10, "name": "Besançon"}]')
    assert folder.load(FLOW.format("a.json")).rows == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv:1:1: the file has 0 rows"),
        ("a.csv", "name,code\n", "a.csv:1:1: the file has 0 rows"),
        ("a.csv", "name,code\n" + "a,1\n" * 1001, "a.csv:1:1: the file has 1,001 rows"),
        ("a.csv", "name,code\na,1\nLi, Bo,2\n", "a.csv:3:1: this row has more cells"),
        ("a.csv", 'name,code\n"a,1\n', "a.csv:2:1: not valid CSV"),
        ("a.csv", "name,code,name\na,1,b\n", 'a.csv:1:1: two columns are called "name"'),
        ("a.csv", "name,code,city\na,1,b\nExported today\n", 'a.csv:3:1: "Exported today" is no row'),
        ("a.json", "[]", "a.json:1:1: the file has 0 rows"),
        ("a.json", '[\n{"name": 1,}]', "a.json:2:1: not valid JSON"),
        ("a.json", '[{"name": []}]', '"name" in row 1 must be one value'),
        ("a.xlsx", "PK", "export the sheet as CSV"),
        ("b.csv", None, 'flow.yaml:1:7: rows cannot find the file "b.csv"'),
    ],
    ids=range(12),
)
def test_a_file_that_gives_no_table_is_refused_with_its_place(folder, name, content, message):
    if content is not None:
        folder.write(name, content)
    assert message in folder.refusal(FLOW.format(name))[0]


def test_any_cells_come_back_as_text(folder):
    cell = st.text('a0é中 ,;\t"\n${}', min_size=1).map(lambda text: f"<{text}>")

    @settings(max_examples=40)
    @given(st.lists(st.tuples(cell, cell), min_size=1, max_size=4), st.sampled_from(",;\t"))
    def check(table, separator):
        csv.writer(saved := io.StringIO(), delimiter=separator).writerows([("name", "code"), *table])
        folder.write("a.csv", saved.getvalue().encode())
        rows = folder.load(FLOW.format("a.csv")).rows
        assert [tuple(Variables().fill(row).values()) for row in rows] == table

    check()
