import io
import json
import re
import subprocess
import sys
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import rankwell
from rankwell.cli.commands.tally import command

RANKS = "voter,when,Ann,Bo,Cy\n" + "".join(
    f"{100 + at},2026-03-0{at + 1} 10:00:00,{row}\n"
    for at, row in enumerate(["1,2,3", "2,1,", "1,,", "3,1,2", "1,3,2"])
)
TABLES = {
    "ranks": RANKS,
    "choices": "voter,choice 1,choice 2,choice 3\n1,11,12,13\n2,12,11,\n3,11,,\n4,13,11,12\n",
    "pairs": "judge,winner,loser\n1,101,102\n1,102,103\n2,101,103\n2,103,102\n2,101,102\n",
    "matches": "home,away,winner\nAnn,Bo,Ann\nBo,Cy,draw\nCy,Ann,Ann\nBo,Ann,\n",
    "ratings": "voter,option,rating\n1,Ann,4.1\n1,Bo,2\n2,Ann,3.3\n2,Bo,5\n",
}


def by_pandas(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


FRAMES = {
    "pandas": lambda text: by_pandas(text, parse_dates=["when"] if "when" in text else None),
    "nullable": lambda text: by_pandas(text).convert_dtypes(),
    "objects": lambda text: by_pandas(text).astype(object).replace({np.nan: None}),
    "categories": lambda text: by_pandas(text).astype("category"),
    "narrow": lambda text: (frame := by_pandas(text)).astype(dict.fromkeys(frame.select_dtypes("number"), "float32")),
    "named index": lambda text: by_pandas(text, index_col=0),
    "two indexes": lambda text: by_pandas(text, index_col=[0, 1]),
    "filtered": lambda text: (frame := by_pandas(text)).set_axis(np.arange(len(frame))[::-1] * 3),
    "polars": lambda text: pl.read_csv(text.encode(), try_parse_dates=True),
    "lazy": lambda text: pl.read_csv(text.encode()).lazy(),
    "polars categories": lambda text: pl.read_csv(text.encode(), infer_schema=False).cast(pl.Categorical),
    "polars NaN": lambda text: pl.read_csv(text.encode()).with_columns(
        pl.col(pl.Int64, pl.Float64).cast(pl.Float32).fill_null(np.nan)
    ),
}


def saved(folder, text, name="votes.csv"):
    (folder / name).write_text(text)
    return folder / name


def untitled(document):
    return document | {"questions": [question | {"title": ""} for question in document["questions"]]}


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_any_frame_gives_the_result_of_its_file(tmp_path, text):
    expected = untitled(rankwell.tally(saved(tmp_path, text)).document)
    for name, load in FRAMES.items():
        assert untitled(rankwell.tally(load(text)).document) == expected, name


def test_the_command_gives_the_same_document(tmp_path):
    path = saved(tmp_path, RANKS)
    given = ["--method", "stv", "--method", "borda", "--set", "seats=2", "--set", "lot=7", "--set", "withdrawn=Bo"]
    printed = CliRunner().invoke(command, [str(path), *given, "--json"]).stdout
    result = rankwell.tally(str(path), ["stv", "borda"], seats=2, lot=7, withdrawn=["Bo"])
    assert (result.document, result.winners) == (json.loads(printed), ["Ann", "Cy"])
    assert rankwell.tally(path, rulebook="meek").document["questions"][0]["official"] == "meek"


def test_columns_give_the_roles_and_the_table_is_the_callers_kind():
    columns = {"x": ["a", "a", "b", "a"], "y": ["b", "c", "c", "b"]}
    with pytest.raises(rankwell.FileError, match="columns="):
        rankwell.tally(pd.DataFrame(columns))
    for kind in (pd.DataFrame, pl.DataFrame):
        result = rankwell.tally(kind(columns), columns={"winner": "y", "loser": "x"})
        table = result.table()
        assert isinstance(table, kind)
        assert list(table.columns) == ["place", "option", "winner", "score", "low", "high", "p_best"]
        assert (list(table["option"]), list(table["winner"])) == (["c", "b", "a"], [True, False, False])
        assert list(result.table("win-loss").columns) == ["place", "option", "winner", "score"]
    with pytest.raises(ValueError, match="no result of irv"):
        result.table("irv")


def test_two_levels_of_headings_are_questions_and_options():
    headings = pd.MultiIndex.from_product([["Chair", "Clerk"], ["Ann", "Bo"]])
    result = rankwell.tally(pd.DataFrame([[1, 2, 2, 1]] * 3, ["x", "y", "z"], headings))
    assert result.winners == ["Ann", "Bo"]
    assert list(result.table()["question"]) == ["Chair", "Chair", "Clerk", "Clerk"]


@pytest.mark.parametrize(
    ("rankings", "first"),
    [
        ([["a", ["b", "c"]], ("b", {"c", "a"}), []], [[["a"], ["b", "c"]], [["b"], ["a", "c"]], []]),
        ([["x > y", "1, 2"], ["1, 2", None, np.nan]], [[["x > y"], ["1, 2"]], [["1, 2"]]]),
        (np.array([[2, 0, 1], [0, 2, 1]]), [[["2"], ["0"], ["1"]], [["0"], ["2"], ["1"]]]),
        ([[1], [2], [0]], [[["1"]], [["2"]], [["0"]]]),
        ([{"b", "a"}, {"c"}], [[["a", "b"]], [["c"]]]),
        (["a > b", "b > a"], [[["a"], ["b"]], [["b"], ["a"]]]),
        ([{"winner": "a", "loser": "b"}], [[["a"], ["b"]]]),
        (pd.Series([np.array(["a", "b"]), ["b"], None]), [[["a"], ["b"]], [["b"]], []]),
        (pl.Series([["a", "b"], ["b"], None]), [[["a"], ["b"]], [["b"]], []]),
    ],
)
def test_rankings_are_read_as_written(rankings, first):
    ballots = rankwell.tally(rankings, "markov").reading["questions"][0]["first"]
    assert [ballot["ranking"] for ballot in ballots] == first


@pytest.mark.parametrize(
    ("ballots", "settings", "error", "words"),
    [
        ([["a", "b"], ["a", "a"]], {}, rankwell.FileError, "2"),
        ([], {}, rankwell.FileError, "ballots|rows"),
        (pd.DataFrame(), {}, rankwell.FileError, "ballots"),
        ([["a", object()]], {}, TypeError, "name or a number"),
        (7, {}, TypeError, "not int"),
        ("nowhere.csv", {}, FileNotFoundError, "nowhere"),
        ([["a", "b"]], {"seets": 2}, rankwell.CountError, "seets"),
        ([["a", "b"]], {"method": "nope"}, rankwell.CountError, "nope"),
        ([["a", "b"]], {"rulebook": "nope"}, rankwell.CountError, "meek"),
    ],
)
def test_what_cannot_be_counted_says_why(ballots, settings, error, words):
    with pytest.raises(error, match=words):
        rankwell.tally(ballots, **settings)


def test_it_draws_itself_with_names_as_text_and_nothing_fetched():
    name = '<script src="x">'
    result = rankwell.tally(pd.DataFrame({"winner": [name, name, "b"], "loser": ["b", "b", "b"]}))
    html = result._repr_html_()
    assert "<script" not in html
    assert "&lt;script" in html
    assert result.reading["skipped"][0]["reason"] in repr(result)
    sources = re.findall(r'(?:src|href)="([^"]*)', html)
    assert sources
    for source in sources:
        image = ElementTree.fromstring(b64decode(source.removeprefix("data:image/svg+xml;base64,"), validate=True))
        assert not image.findall(".//{*}script")


def test_the_readme_runs_without_django_pandas_or_polars():
    readme = (Path(rankwell.__file__).parents[1] / "README.md").read_text()
    example = re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1]
    assert len(list(filter(None, example.splitlines()))) == 4
    before = "import sys, rankwell\nassert 'numpy' not in sys.modules\n"
    before += "sys.modules.update(django=None, pandas=None, polars=None)\n"
    script = f"{before}{example}assert result._repr_html_()"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert run.stdout.startswith("['sushi']\n[{'place': 1, 'option': 'sushi', 'winner': True"), run.stderr


@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_equal_cells_are_one_name_whether_or_not_they_are_one_object(dtype):
    winners = ["Ann", "Bo", "".join("Ann"), "Cy"] * 4
    frame = pd.DataFrame({"winner": winners, "loser": ["Bo", "Cy", "Cy", "".join("Ann")] * 4}, dtype=dtype)
    question = rankwell.tally(frame, "win-loss").document["questions"][0]
    assert (question["options"], question["pairwise"]) == (["Ann", "Bo", "Cy"], [[0, 4, 4], [0, 0, 4], [4, 0, 0]])
