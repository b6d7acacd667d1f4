"""Seeded files of ballots in each layout, from two camps of voters who stop ranking where they like."""

import json
from importlib.metadata import version

import numpy as np

from tallying import formats
from tallying.engine import Election, Profile, Question
from tallying.engine.document import result_document
from tallying.record.file import commitment_to, write_record

NAMES = [
    "Alder",
    "Birch",
    "Cedar",
    "Damson",
    "Elm",
    "Fir",
    "Gorse",
    "Hazel",
    "Ivy",
    "Juniper",
    "Kapok",
    "Larch",
    "Maple",
    "Nutmeg",
    "Oak",
]
PROJECTS, ITEMS, SYSTEMS = 150, 1_000, 100


def rankings(ballots, options, most):
    rng = np.random.default_rng(7)
    tastes = rng.normal(size=(2, options))[rng.integers(2, size=ballots)]
    orders = np.argsort(-tastes - rng.gumbel(size=tastes.shape)).tolist()
    return [order[:length] for order, length in zip(orders, rng.integers(2, most + 1, ballots), strict=True)]


def named(ballots):
    return [[NAMES[item] for item in order] for order in rankings(ballots, len(NAMES), len(NAMES))]


def by_option(ballots, cell):
    """`cell` takes the option's place from 0, or None."""
    yield "id", *NAMES
    for voter, order in enumerate(named(ballots)):
        yield voter, *(cell(order.index(name) if name in order else None) for name in NAMES)


def ranks(ballots):
    return by_option(ballots, lambda place: "" if place is None else place + 1)


def choices(ballots):
    yield "id", *(f"rank{place + 1}" for place in range(len(NAMES)))
    yield from ((voter, *order, *[""] * (len(NAMES) - len(order))) for voter, order in enumerate(named(ballots)))


def marks(ballots):
    yield "id", *(f"{name}({place + 1})" for place in range(3) for name in NAMES)
    for voter, order in enumerate(named(ballots)):
        yield voter, *(int(order[place : place + 1] == [name]) for place in range(3) for name in NAMES)


def cells(ballots):
    yield "id", "ranking"
    yield from enumerate(map(">".join, named(ballots)))


def rows(ballots):
    yield "ballot_id", "rank", "choice"
    yield from ((voter, *mark) for voter, order in enumerate(named(ballots)) for mark in enumerate(order, 1))


def sets(ballots):
    yield "item1", "item2", "item3", "item4", "best", "worst"
    yield from ((*sorted(order), order[0], order[-1]) for order in shown(ballots, NAMES, 4))


def shown(ballots, names, size):
    """Rankings of a few different options each."""
    rng = np.random.default_rng(7)
    picks = rng.integers(1, len(names) // size + 1, (ballots, size)).cumsum(axis=1)
    picks = (picks + rng.integers(len(names), size=(ballots, 1))) % len(names)
    order = np.argsort(-rng.normal(size=len(names))[picks] - rng.gumbel(size=picks.shape))
    return np.array(names)[np.take_along_axis(picks, order, 1)].tolist()


def pairs(ballots):
    yield "winner", "loser"
    yield from shown(ballots, [f"Team {number}" for number in range(min(ITEMS, ballots // 4))], 2)


def workers(ballots):
    yield "worker", "ranking"
    orders = shown(ballots, [f"Item {number}" for number in range(min(ITEMS, ballots // 3))], 4)
    yield from ((f"w{task % (3 + ballots // 100)}", ">".join(order)) for task, order in enumerate(orders))


def battles(ballots):
    yield "prompt", "model_a", "model_b", "winner"
    for row, two in enumerate(shown(ballots, [f"System {number}" for number in range(min(SYSTEMS, ballots // 6))], 2)):
        yield f"Prompt {row // 10}", *(two[::-1] if row % 2 else two), "model_b" if row % 2 else "model_a"


def city(ballots):
    costs = np.random.default_rng(7).integers(10, 500, min(PROJECTS, ballots)) * 1_000
    yield from ("META", "key;value", f"budget;{costs.sum() // 4}", "vote_type;approval", "PROJECTS", "project_id;cost")
    yield from (f"{project};{cost}" for project, cost in enumerate(costs))
    yield from ("VOTES", "voter_id;vote")
    yield from (f"{voter};{','.join(map(str, order))}" for voter, order in enumerate(rankings(ballots, len(costs), 8)))


def election(ballots, methods=()):
    return Election(
        [Question("Board", Profile.from_rankings(named(ballots), NAMES), methods, {"seats": 5} if methods else {})]
    )


def record(ballots):
    counted = election(ballots, ("stv", "markov", "plackett-luce"))
    summary = {
        "software": version("rankwell"),
        "poll": {"title": "Board", "access": "link", "quorum": 0, "secret": False, "weighted": False},
        "history": [],
        "lot": {"commitment": commitment_to("lot"), "value": "lot"},
        "turnout": {"cast": ballots, "imported": 0},
        "result": result_document(counted, "lot"),
        "aligned": True,
    }
    for name in ("settled", "more_ballots"):
        summary["result"]["questions"][0].pop(name, None)
    return write_record(summary, counted, (f"{number:064x}" for number in range(ballots)))


def lines(texts):
    return (f"{text}\n".encode() for text in texts)


def table(layout):
    return lambda ballots: lines(",".join(map(str, row)) for row in layout(ballots))


def exported(format):
    return lambda ballots: formats.write(election(ballots), format)


LAYOUTS = {
    **{f"{layout.__name__}.csv": table(layout) for layout in (ranks, choices, marks, cells, rows, sets, pairs)},
    "ballots.txt": lambda ballots: lines(map(">".join, named(ballots))),
    "ballots.jsonl": lambda ballots: lines(json.dumps({"ranking": order}) for order in named(ballots)),
    "ballots.soi": exported("preflib"),
    "ballots.blt": exported("blt"),
    "ballots.abif": exported("abif"),
}
FILES = LAYOUTS | {
    "ranks.xlsx": exported("xlsx"),
    "stars.csv": table(lambda ballots: by_option(ballots, lambda place: 0 if place is None else max(5 - place, 0))),
    "ticks.csv": table(lambda ballots: by_option(ballots, lambda place: "x" if place in (0, 1, 2, 3) else "")),
    "workers.csv": table(workers),
    "battles.csv": table(battles),
    "city.pb": lambda ballots: lines(city(ballots)),
    "record.json": record,
}


def make(path, name, ballots):
    with path.open("wb") as file:
        file.writelines(FILES[name](ballots))
