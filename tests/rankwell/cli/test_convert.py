import pytest
from click.testing import CliRunner

from rankwell.cli import main
from tests.tallying.formats.samples import ballots


def convert(folder, target, *arguments):
    (folder / "in.csv").write_text("A,B,C,count\n1,2,2,2\n,1,,1\n")
    return CliRunner().invoke(main, ["convert", str(folder / "in.csv"), str(folder / target), *arguments])


@pytest.mark.parametrize("target", ["out.csv", "out.xlsx", "out.toi", "out.BLT", "out.abif", "out.txt", "in.csv"])
def test_converts_by_extension(tmp_path, target):
    assert convert(tmp_path, target).exit_code == 0
    assert ballots((tmp_path / target).read_bytes(), target) == ["2:A>B=C", "B"]


def test_settings_reach_the_reader(tmp_path):
    convert(tmp_path, "out.txt", "--set", "best=high")
    assert "2: B = C > A" in (tmp_path / "out.txt").read_text()


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("out.soi", "cannot hold ties"),
        ("out.toc", "leave options out"),
        ("out.pb", "budget"),
        ("out.pdf", "must end in"),
    ],
)
def test_a_refusal_leaves_the_target_as_it_was(tmp_path, target, message):
    (tmp_path / target).write_text("precious")
    result = convert(tmp_path, target)
    assert result.exit_code == 2
    assert message in result.stderr
    assert (tmp_path / target).read_text() == "precious"
    assert len(list(tmp_path.iterdir())) == 2
