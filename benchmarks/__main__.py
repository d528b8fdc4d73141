"""Runs the benchmarks: python -m benchmarks [NAME ...] [--long] [--json]"""

import json
import sys
from dataclasses import asdict
from importlib import import_module

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from .harness import DisagreementError, Row, check_of_kept_parts, machine

MODULES = {
    "two_players": (
        "exact",
        "starts",
        "last_fortress",
        "shortest",
        "house_starts",
        "verifying",
        "referee",
        "fullsize",
        "classic_starts",
        "workers",
    ),
    "whole_games": ("random_starts", "hard_starts"),
    "multiplayer": ("verdicts", "knockouts"),
    "engines": ("league", "chances", "safety"),
    "blind": ("last_release", "blind_games", "easy", "risks", "blind_chances", "taps"),
    "own_sets": ("confirming", "wrong_handles"),
    "toys": ("toy_sets", "seats", "how_to_win", "crowds", "lengths"),
    "resources": ("limits", "startup"),
    "learning": ("batches", "labels"),
    "counts": ("house_rules", "placed", "positions"),
    "results": ("book", "findings", "random_boards"),
}
"""Each benchmark is a function of that name in its module."""
QUICK = ("exact", "starts", "workers", "verdicts", "knockouts", "limits", "startup", "batches")
LONG = tuple(name for names in MODULES.values() for name in names if name not in QUICK)


def _print_table(name: str, rows: list[Row]) -> None:
    table = Table("measure", "result", "target", "met", title=name, title_justify="left", box=None)
    for row in rows:
        table.add_row(
            Text(row.measure), Text(row.value), row.target, {True: "yes", False: "NO", None: ""}[row.met]
        )
    Console(width=None if sys.stdout.isatty() else 200).print(table, "")


@click.command(epilog=f"Always: {', '.join(QUICK)}. With --long: {', '.join(LONG)}.")
@click.argument("names", nargs=-1, type=click.Choice(QUICK + LONG), metavar="[NAME]...")
@click.option("--long", is_flag=True, help="Include those that take more than a few minutes.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object in place of tables.")
def main(names: tuple[str, ...], long: bool, as_json: bool) -> None:
    """Measure the solver beside its baselines. It needs Linux and gcc, and an otherwise idle machine."""
    if not long and (slow := [name for name in names if name in LONG]):
        raise click.UsageError(f"{slow[0]} takes more than a few minutes, so it needs --long")
    results = {}
    if not as_json:
        click.echo(", ".join(f"{part}: {value}" for part, value in machine().items()) + "\n")
    for name in names or QUICK + LONG * long:
        module = next(module for module, members in MODULES.items() if name in members)
        try:
            rows = list(getattr(import_module(f".{module}", "benchmarks"), name)())
            rows += check_of_kept_parts()
        except DisagreementError as error:
            raise click.ClickException(str(error)) from None
        results[name] = [asdict(row) for row in rows]
        if not as_json:
            _print_table(name, rows)
    if as_json:
        click.echo(json.dumps({"machine": machine(), "results": results}))


if __name__ == "__main__":
    main()
