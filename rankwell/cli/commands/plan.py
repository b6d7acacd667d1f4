"""`rankwell plan`: how many voters a poll needs."""

import json
from typing import Any

import click
from rich.console import Console
from rich.table import Table

from rankwell.cli import BadInput
from tallying.engine import CountError
from tallying.engine.planning import DEFAULT_METHODS, SETTINGS, plan

# At a terminal nobody else waits for the answer, as they would for a web process.
SECONDS = 60


def _setting_options(function: Any) -> Any:
    for setting in reversed(SETTINGS):
        default = "" if setting.default is None else f" Default: {setting.default}."
        metavar = "|".join(setting.choices) or "NUMBER"
        flag = "--" + setting.name.replace("_", "-")
        function = click.option(flag, metavar=metavar, help=setting.help + default)(function)
    return function


@click.command()
@_setting_options
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAME",
    help=f"A method to simulate; may be repeated. Default: {', '.join(DEFAULT_METHODS)}.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the plan as JSON.")
def command(methods: tuple[str, ...], as_json: bool, **settings: str | None) -> None:
    """Say how many voters are needed for a right result.

    For two options this is exact. For more, it simulates polls and shows each method's risk at several sizes.
    """
    try:
        result = plan(methods=methods, seconds=SECONDS, **settings)
    except CountError as error:
        raise BadInput(str(error)) from None
    if as_json:
        click.echo(json.dumps(result, indent=2, ensure_ascii=False))
    elif "methods" in result:
        _show_risks(result)
    else:
        click.echo(
            f"Voters needed: {result['voters']:,}. If each is right {100 * result['accuracy']:g}% of the time, "
            f"their majority is right at least {100 * result['confidence']:g}% of the time."
        )


def _show_risks(result: dict[str, Any]) -> None:
    methods = result["methods"]
    click.echo(f"{result['loss_title']}, in {result['trials']:,} simulated polls (± one standard error):")
    table = Table()
    for title in ("Voters", *methods):
        table.add_column(title, justify="right", overflow="fold")
    for index, size in enumerate(result["sizes"]):
        cells = (f"{each['risk'][index]:.1%} ± {each['error'][index]:.1%}" for each in methods.values())
        table.add_row(f"{size:,}", *cells)
    Console().print(table)
    click.echo(f"Voters needed for a risk of at most {100 * (1 - result['confidence']):.4g}%:")
    for name, each in methods.items():
        needed = f"about {each['voters']:,}" if each["voters"] else "more than this simulation can show"
        click.echo(f"  {name}: {needed}")
    for note in result["notes"]:
        click.echo(note["message"])
