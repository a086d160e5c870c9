"""Spreadsheets: xlsx, xls and ods."""

from __future__ import annotations

import io
import zipfile
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from dims.errors import InputError, TooLargeError
from dims.io.trimming import Row

MAX_WORKBOOK_BYTES = 1_000_000_000  # unpacked


def sheet_rows(data: bytes, sheet: str | None) -> tuple[list[Row], list[str]]:
    """The cells of the named sheet, or of the only one with a table, and a note on the choice."""
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if sum(part.file_size for part in parts) > MAX_WORKBOOK_BYTES:
                raise TooLargeError(f"it unpacks to over {MAX_WORKBOOK_BYTES:,} bytes, the limit")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None and sheet not in workbook.sheet_names:
            raise InputError(f"no sheet is named {sheet!r}; there are {workbook.sheet_names}")
        names = [
            about.name
            for about in workbook.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ]
        sheets = [
            workbook.get_sheet_by_name(name, load_merged_cells=False)
            for name in (names if sheet is None else [sheet])
        ]
        used = [one for one in sheets if one.height]
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise InputError(f"this is no readable workbook ({error})") from None
    if not used:
        return [], []
    tables = [one for one in used if one.width > 1] or used
    if len(tables) > 1:
        raise InputError(f"it has the sheets {[one.name for one in tables]}; pass --sheet NAME")
    first_line = (tables[0].start or (0, 0))[0] + 1
    cells: list[Any] = tables[0].to_python(preserve_errors=True)
    notes = [f"sheet {tables[0].name!r}"] * (len(used) > 1)
    filled = ((i, row) for i, row in enumerate(cells, first_line) if row.count("") < len(row))
    return [Row(i, list(map(_as_text, row))) for i, row in filled], notes


def _as_text(value: Any) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return str(value).strip()
