"""What a column's heading says about the column."""

import re
from dataclasses import dataclass
from functools import cached_property

from tallying.engine.names import fold
from tallying.formats.numerals import ORDINALS, PLACE_WORD, read_rank
from tallying.formats.ordinals import unaccented
from tallying.formats.pile import clean

SIDES = "team player model item option candidate side system object alternative image"
WINNING = (
    "winner winning won win wins chosen preferred selected picked better besser gewinner sieger meilleur gagnant "
    "vainqueur mejor ganador vencedor vincitore winnaar vinnare vinner vinder 勝者"
)
LOSING = (
    "loser losing lost lose rejected unchosen unselected worse schlechter verlierer pire perdant peor perdedor "
    "perdente verliezer forlorare taper taber 敗者"
)
NEGATIONS = "not non less least"
# Without spaces or accents. These are hints: a role is given only where the cells bear it out.
ROLE_NAMES = {
    "count": "count counts frequency freq votes voters ballots numberofvoters numberofballots numberofvotes anzahl "
    "stimmen effectif cantidad votos quantidade aantal 票数",
    "weight": "weight weights voteweights voterweights voterweight voteweight votingweight ballotweight "
    "votingpower votepower gewicht stimmgewicht gewichtung poids ponderation peso 重み",
    "worker": "worker annotator performer labeler labeller",
    "voter": "voter user judge rater reviewer respondent participant assessor evaluator examiner grader resp judgment "
    "judgement bewerter gutachter wahler juge evaluateur votant juez evaluador avaliador votante giudice beoordelaar",
    "group": "group",
    "prompt": "prompt questionid instruction",
    "category": "category",
    "criterion": "criterion",
    "excluded": "excluded",
    "shown": "shown",
    "ranking": "ranking rankings preferences preference order ballot vote",
    "left": "left home hometeam white " + " ".join(f"{side}1 {side}a" for side in SIDES.split()),
    "right": "right away awayteam visitor black " + " ".join(f"{side}2 {side}b" for side in SIDES.split()),
    "left_score": "homescore homegoals homepoints score1 scorea goals1 team1score teamascore player1score fthg hg",
    "right_score": "awayscore awaygoals awaypoints score2 scoreb goals2 team2score teambscore player2score ftag ag",
    "winner": f"{WINNING} label result outcome choice verdict decision ftr ergebnis resultat resultado",
    "loser": LOSING,
    "option": "option item candidate alternative project movie product kandidat candidat candidato opcion",
    "rating": "rating score stars bewertung puntuacion",
    "points": "points punkte puntos pontos",
    "rank": "rank place rang platz rango 順位",
}
ROLES = {name: role for role, names in ROLE_NAMES.items() for name in names.split()}
NAMED_BY_ID = ("worker", "voter", "group", "prompt", "option", "winner", "loser")  # as in “Judge ID” or “item_name”
BOOKKEEPING_ROLES = ("count", "weight", "worker", "voter", "group", "prompt", "excluded")
BOOKKEEPING = re.compile(
    r"(.* )?(id|precinct|ward|district|timestamp)|(ballot|voter|row|line|serial|response|batch) ?(no|nr|num|number)?"
    r"|(.* )?(over|under)votes?( .*)?|id .*"
    r"|no|nr|number|index|unnamed 0|seed|lastpage|duration in seconds|cast vote record|ballot style|"
)
# Usually bookkeeping too, but any of these could be an option's name.
EVERYDAY = re.compile(
    r"(.* )?(time|date|name|e ?mail|address|comments?|remarks?|feedback|notes?|reason|code|language|status)"
    r"|progress|duration|finished|age|year|total( .*)?|sum|gender|region|location"
    r"|custom data \d+|token|submitted|date .*|(start|submit)date"
)
ORDINAL = rf"(?:\d{{1,4}}(?:st|nd|rd|th|\.)|top|{'|'.join(ORDINALS)})"
PLACE = re.compile(
    rf"(?<![^\W_])(?:{ORDINAL}[\s_-]*{PLACE_WORD}|{PLACE_WORD}[\s_#.-]*\d{{1,4}}(?!-\d))(?![^\W_])", re.IGNORECASE
)
# Our own exports state these in a column, for the whole table or for the question named after the colon.
STATEMENT = re.compile(r"(unranked|cells|seats|gold|aim|top_k|target|(?:prompt|category|lengths|systems)$)(?:: (.*))?")


def tokens_of(text: str) -> tuple[str, ...]:
    """The words and numbers of `notChosen` or `system1Id`, without case or accents."""
    return tuple(re.findall(r"[^\W\d_]+|\d+", unaccented(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))))


@dataclass(frozen=True)
class Heading:
    """`question` is set where the column is one row of a grid; `label` is then that row's, else the whole text."""

    text: str
    label: str
    question: str | None = None
    aside: bool = False  # the source marks the column as holding no answer
    excludes: bool = False  # the source marks previews and tests in this column

    @classmethod
    def parse(cls, text: str) -> "Heading":
        text = clean(text)
        depth = 0
        for position in reversed(range(len(text) if text.endswith("]") else 0)):
            depth += (text[position] == "]") - (text[position] == "[")
            if depth == 0:
                return cls(text, text[position + 1 : -1].strip(), text[:position].strip())
        return cls(text, text)

    @cached_property
    def words(self) -> str:
        spaced = re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", self.text)
        return " ".join(re.findall(r"[^\W_]+", fold(spaced)))

    @cached_property
    def role(self) -> str | None:
        """What the words hint at. In `INPUT:worker_id` or `Answer.choice`, the last part counts."""
        if self.question is not None or self.aside:
            return None
        name = "".join(tokens_of(re.sub(r"^\w+[:.](?=[^\W\d]{2})", "", self.text)))
        if ROLES.get(re.sub("(email|code|number|no)$", "", name)) == "voter":
            return "voter"
        bare = ROLES.get(re.sub("(id|name)$", "", name))
        return ROLES.get("".join(self.tokens)) or ROLES.get(name) or (bare if bare in NAMED_BY_ID else None)

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        return tokens_of(self.text)

    def is_twin_of(self, other: "Heading") -> bool:
        """Whether the two have most words in common, as `left id` and `right id` do, and `id` and `time` do not."""
        shared = len({*self.tokens} & {*other.tokens})
        return self.tokens != other.tokens and shared > 0 and shared >= len({*self.tokens}) - 1

    def has(self, words: str) -> bool:
        return not set(words.split()).isdisjoint(self.tokens)

    @cached_property
    def losing(self) -> bool:
        """Such as “rejected”, “not chosen” or “least preferred”."""
        return self.has(LOSING) or (self.has(NEGATIONS) and self.has(WINNING))

    @cached_property
    def bookkeeping(self) -> bool:
        """Such as an id, a precinct or a count."""
        if self.question is not None or (self.text not in ("", "#") and not self.words):
            return self.aside
        return self.aside or self.role in BOOKKEEPING_ROLES or bool(BOOKKEEPING.fullmatch(self.words))

    @cached_property
    def everyday(self) -> bool:
        """Such as a time, a name or a comment."""
        return self.question is None and bool(EVERYDAY.fullmatch(self.words))

    @cached_property
    def statement(self) -> tuple[str, str] | None:
        """Its subject and question, both folded."""
        match = STATEMENT.fullmatch(re.sub(r"^top[ -]?k\b", "top_k", fold(self.text)))
        return (match[1], match[2] or "") if match else None

    @cached_property
    def place(self) -> tuple[str, int] | None:
        """The question and rank, if the heading names a rank in words: `rank1`, `Mayor: 1st choice`."""
        if (rank := read_rank(self.label, worded=True)) is not None:
            return self.question or "", rank
        match = PLACE.search(self.text) if self.question is None else None
        if not match or (rank := read_rank(match[0])) is None:
            return None
        rest = re.sub(r"\([^()]*\)", "", f"{self.text[: match.start()]} {self.text[match.end() :]}")
        return clean(rest).strip(" _:-–,.?"), rank
