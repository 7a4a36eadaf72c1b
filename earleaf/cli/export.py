"""`export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from core.errors import InputError
from earleaf.cli.console import Farm, SeasonYear, opened, say
from earleaf.exports.tables import TableFormat, write_table

app = typer.Typer(help="Write files for use elsewhere.", no_args_is_help=True)


@app.command()
def priorities(
    kind: Annotated[
        TableFormat | None,
        typer.Option(
            "--format", case_sensitive=False, help="Default: by the file's ending, else csv."
        ),
    ] = None,
    output: Annotated[Path | None, typer.Option(help="Default: standard output.")] = None,
    season: SeasonYear = None,
    farm: Farm = None,
) -> None:
    """The priority list: a row a field, most urgent first."""
    from earleaf.exports.priorities import priority_table
    from earleaf.seasons import seasons

    if kind is None:
        kind = TableFormat.XLSX if output and output.suffix.lower() == ".xlsx" else TableFormat.CSV
    if kind is TableFormat.XLSX and not output and sys.stdout.isatty():
        raise InputError("XLSX cannot be shown in a terminal. Name a file with --output.")
    with opened(farm) as access:
        data = write_table(priority_table(access, seasons(access, season).shown), kind)
    if output is None:
        # The byte order mark is for Excel. In a pipe it would become part of the first column.
        sys.stdout.buffer.write(data.removeprefix(b"\xef\xbb\xbf"))
        return
    try:
        output.write_bytes(data)
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}.") from error
    say(f"Wrote {output}.")
