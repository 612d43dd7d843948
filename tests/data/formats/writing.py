"""Rows of Python values to a file of each format."""

import csv
from datetime import date, datetime, time

import numpy as np
import openpyxl
import xlwt
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table as OpenTable
from odf.table import TableCell, TableRow
from odf.text import P

WORKBOOKS = (".xlsx", ".xls", ".ods")
_OLD_STYLES = {
    kind: xlwt.easyxf(num_format_str=code)
    for kind, code in {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}.items()
}
_ARROW_TYPES = {
    str: DataType.string(),
    int: DataType.int64(),
    float: DataType.float64(),
    bool: DataType.bool(),
}


def save(path, rows):
    if path.suffix in WORKBOOKS:
        return save_sheets(path, {"table": rows})
    if path.suffix == ".parquet":
        write_parquet(
            Table.from_pydict({name: _arrow(cells) for name, *cells in zip(*rows, strict=True)}), path
        )
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return path


def save_sheets(path, sheets, merges=()):
    """Each of `merges` is a column, and a first and a last row, from 0."""
    {".xlsx": _excel, ".xls": _old_excel, ".ods": _open_document}[path.suffix](path, sheets, merges)
    return path


def _arrow(cells):
    kind = type(next(cell for cell in cells if cell is not None))
    if kind in _ARROW_TYPES:
        return Array(cells, _ARROW_TYPES[kind])
    target = {datetime: DataType.timestamp("us"), date: DataType.date32(), time: DataType.time64("us")}[kind]
    return Array([cell and cell.isoformat() for cell in cells], DataType.string()).cast(target)


def _excel(path, sheets, merges):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for column, first, last in merges:
            sheet.merge_cells(None, first + 1, column + 1, last + 1, column + 1)
    book.save(path)


def _old_excel(path, sheets, merges):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for line, row in enumerate(rows):
            for place, cell in enumerate(row):
                if cell == "#DIV/0!":
                    sheet.row(line).set_cell_error(place, cell)
                elif cell is not None:
                    sheet.write(line, place, cell, _OLD_STYLES.get(type(cell), xlwt.Style.default_style))
        for column, first, last in merges:
            sheet.merge(first, last, column, column)
    book.save(path)


def _open_document(path, sheets, merges):
    book = OpenDocumentSpreadsheet()
    spans = {(first, column): {"numberrowsspanned": last - first + 1} for column, first, last in merges}
    for name, rows in sheets.items():
        book.spreadsheet.addElement(sheet := OpenTable(name=name))
        for line, row in enumerate(rows):
            sheet.addElement(cells := TableRow())
            for place, cell in enumerate(row or [None]):
                cells.addElement(element := TableCell(**_open_value(cell), **spans.get((line, place), {})))
                if isinstance(cell, str):
                    element.addElement(P(text=cell))
    book.save(str(path))


def _open_value(cell):
    match cell:
        case None:
            return {}
        case str():
            return {"valuetype": "string"}
        case bool():
            return {"valuetype": "boolean", "booleanvalue": str(cell).lower()}
        case date():
            return {"valuetype": "date", "datevalue": cell.isoformat()}
        case time():
            return {"valuetype": "time", "timevalue": f"PT{cell:%HH%MM%SS}"}
    return {"valuetype": "float", "value": cell}


def awkward_rows(n=120, seed=0):
    """A header, and rows with every kind of cell."""
    rng = np.random.default_rng(seed)
    names = "id spend visits member joined seen at zip amount ratio region version churn"
    rows = [names.split()]
    for row in range(n):
        spend = round(float(rng.normal(50, 10)), 3)
        rows.append(
            [
                1000 + row,
                None if row % 17 == 5 else spend,
                None if row % 23 == 7 else int(rng.integers(40)),
                bool(rng.random() < 0.5),
                date(2024, 1 + row % 3, 1 + row % 28),
                datetime(2024, 3, 1 + row % 28, 1 + row % 20, 30),
                time(row % 24, 15),
                f"{rng.choice([501, 2134, 94110]):05}",
                f"{rng.normal(9, 2):.2f}",
                "#DIV/0!" if row % 31 == 3 else f"{rng.random():.4f}",
                [None, "NA", "Süd", "east, coast"][row % 11 % 4],
                str(rng.choice(["1.1", "1.10", "1.2"])),
                "yes" if spend + rng.normal(0, 3) > 52 else "no",
            ]
        )
    return rows
