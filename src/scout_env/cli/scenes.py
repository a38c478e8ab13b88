"""`scout scenes`."""

import typer

app = typer.Typer(help="List, show, download and check scenes.", no_args_is_help=True)
