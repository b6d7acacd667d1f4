import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from rankwell.cli import main


def run(arguments):
    return CliRunner().invoke(main, ["plan", *arguments.split()])


def test_the_jury_size_as_json_and_in_words():
    assert json.loads(run("--accuracy 0.6 --confidence 0.99 --json").stdout)["voters"] == 133
    assert "Voters needed: 67." in run("--accuracy 0.6").stdout


def test_more_options_give_a_table_of_risks():
    result = run("--accuracy 0.8 --options 4 --method borda --method irv --loss top-k --top-k 2 --trials 20")
    assert "Share of the top 2 wrongly included, in 20 simulated polls" in result.stdout
    assert "irv: about" in result.stdout


@pytest.mark.parametrize("arguments", ["", "--accuracy 0.5", "--accuracy many", "--accuracy 0.6 --method magic"])
def test_bad_input_exits_2_with_one_message(arguments):
    result = run(arguments)
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)


def test_it_starts_without_django():
    program = "import sys, rankwell.cli.commands.plan; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
