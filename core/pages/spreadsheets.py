"""CSV that a spreadsheet opens as text, whatever people have written in it."""

import csv
import io
from collections.abc import Iterator, Sequence

from django.http import HttpResponse
from django.utils.http import content_disposition_header

Rows = Iterator[Sequence[object]]
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def csv_download(rows: Rows, *, name: str) -> HttpResponse:
    text = io.StringIO()
    # Quoted, so that a spreadsheet that splits at semicolons finds no cell inside a text.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    return HttpResponse(
        text.getvalue().encode("utf-8-sig"),  # Excel needs the mark to read UTF-8.
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS):
        return f"'{value}"
    return round(value, 4) if isinstance(value, float) else value
