"""The command that writes a lesson page."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from dims.cli.common import (
    Json,
    Source,
    bundled,
    print_json,
    print_lines,
    require_writable,
    wants_progress,
)
from dims.io.output import write_atomically

app = typer.Typer()


class Activity(StrEnum):
    SHATTER = "shatter"
    STRUCTURE = "structure"
    GAME = "game"


@app.command()
@bundled
def lesson(
    source: Source,
    out: Annotated[Path, typer.Option(metavar="PAGE.html", help="Where to write the page.")],
    title: Annotated[str, typer.Option(help="The heading (default: the name of CLASS).")] = "",
    activity: Annotated[
        list[Activity] | None,
        typer.Option(help="Include only this activity. Repeat the option for several."),
    ] = None,
    time_limit: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Refuse a page that takes longer (default: 30)."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write one offline HTML page on which students play with the class."""
    from proofs_checks.lesson import page

    require_writable(out, inputs=[source.name])
    H = source.load()
    name = Path(source.name).stem if Path(source.name).is_file() else source.name
    text = page.lesson(
        H,
        title=title or (page.TITLE if name == "-" else name),
        activities=[chosen.value for chosen in activity] if activity else None,
        time_limit=page.TIME_LIMIT if time_limit is None else time_limit,
        progress=wants_progress(),
    )
    write_atomically(out, text)
    if as_json:
        print_json({"page": str(out)}, H)
    else:
        print_lines([f"wrote {out}"], H)
