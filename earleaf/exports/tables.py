"""A table as CSV or XLSX, in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, islice

from rustpy_xlsxwriter import write_worksheet

Cell = str | int | float | date | None

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Iterable[Sequence[Cell]]
    """They may come as a stream, so they are read once."""


def write_csv(table: Table) -> bytes:
    file = io.BytesIO()
    # Without the byte order mark, Excel garbles accents.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(table.columns)
    writer.writerows(
        [
            f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
            for cell in row
        ]
        for row in table.rows
    )
    text.flush()
    return file.getvalue()


def write_xlsx(table: Table) -> bytes:
    """Text is always written as text, never as a formula or a link."""
    rows, file = iter(table.rows), io.BytesIO()
    first = list(islice(rows, 200)) or [[None] * len(table.columns)]  # the header needs a row
    columns = zip(table.columns, *first, strict=True)
    write_worksheet(
        (dict(zip(table.columns, row, strict=True)) for row in chain(first, rows)),
        file,
        table.title,
        freeze_row=1,
        bold_headers=True,
        autofilter=True,
        datetime_format="yyyy-mm-dd",
        column_widths=[min(100, 3 + max(len(str(cell)) for cell in cells)) for cells in columns],
    )
    return file.getvalue()
