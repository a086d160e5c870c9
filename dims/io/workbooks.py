"""Spreadsheets: xlsx, xls and ods."""

from __future__ import annotations

import io
import zipfile
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dims.errors import InputError, TooLargeError
from dims.io.tables import Row

MAX_WORKBOOK_BYTES = 1_000_000_000  # unpacked


def sheet_rows(data: bytes, sheet: str | None) -> list[Row]:
    """The cells of the named sheet, or of the only one in use, as text."""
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
        sheets = map(workbook.get_sheet_by_name, names if sheet is None else [sheet])
        used = [one for one in sheets if one.height]
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise InputError(f"this is no readable workbook ({error})") from None
    if len(used) > 1:
        raise InputError(f"it has the sheets {[one.name for one in used]}; pass --sheet NAME")
    if not used:
        return []
    first_line = (used[0].start or (0, 0))[0] + 1
    rows = enumerate(used[0].to_python(), first_line)
    return [Row(line, list(map(as_text, cells))) for line, cells in rows]


def as_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return str(value).strip()
