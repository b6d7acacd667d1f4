"""Finding the job's items in a file of battles, which names only a prompt and some systems on each row."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from accounts.refusals import Invalid
from polls.core.layout import Built
from tallying.engine import Election, Profile, Question
from tallying.engine.names import fold
from wording import Message


def sort_battles(questions: Sequence[Built], election: Election) -> dict[int, Question] | None:
    """The file's judgments over the job's items, by the position of their group. None if it is no file of battles."""
    if len(election.questions) != 1:
        return None
    (given,) = election.questions
    profile, finder = given.profile, Finder(questions)
    if profile.prompts is None:
        if not finder.has_systems or (len(questions) > 1 and fold(given.title) in finder.by_title):
            return None
    elif len(questions) == 1 and not finder.has_systems:
        return None

    rows: dict[int, list[int]] = defaultdict(list)
    found: dict[tuple[str, tuple[int, ...]], int] = {}
    prompts = [""] * len(profile) if profile.prompts is None else profile.prompts.tolist()
    items, starts = profile.items.tolist(), profile.starts.tolist()
    for row in np.flatnonzero(profile.lengths).tolist():
        battle = prompts[row], tuple(sorted(items[starts[row] : starts[row + 1]]))
        if battle not in found:
            found[battle] = finder.group_of(battle[0], [profile.options[item] for item in battle[1]], row + 1)
        rows[found[battle]].append(row)
    return {at: replace(given, profile=finder.over_items(profile.take(np.array(rows[at])), at)) for at in sorted(rows)}


class Finder:
    """A group goes by its name or its prompt, and an item by its id or its system."""

    def __init__(self, questions: Sequence[Built]) -> None:
        self.options = [options for _question, options in questions]
        self.has_systems = any(option.system for options in self.options for option in options)
        self.by_title: dict[str, set[int]] = defaultdict(set)
        self.by_prompt: dict[str, set[int]] = defaultdict(set)
        self.by_item: dict[str, set[int]] = defaultdict(set)
        self.keys: list[dict[str, list[str]]] = []  # by group and name: the items that it could mean
        for at, (question, options) in enumerate(questions):
            self.by_title[fold(question.title)].add(at)
            self.by_prompt[fold(question.description)].add(at)
            by_system = defaultdict(list)
            for option in options:
                by_system[fold(option.system)].append(option.key)
            self.keys.append({fold(option.key): [option.key] for option in options})
            # Where a system's first item has its name as an id, that name is still unclear.
            self.keys[at] |= {name: keys for name, keys in by_system.items() if name}
            for name in self.keys[at]:
                self.by_item[name].add(at)

    def group_of(self, prompt: str, names: Sequence[str], number: int) -> int:
        def unplaced(case: str) -> Invalid:
            return Invalid(
                "options_differ", Message("battle-unplaced", case=case, number=number, prompt=prompt, names=names)
            )

        among = [self.by_item[fold(name)] for name in names]
        if prompt and len(self.options) > 1:
            if not (asked := self.by_title.get(fold(prompt)) or self.by_prompt.get(fold(prompt))):
                raise unplaced("prompt")
            among.append(asked)
        if not (groups := set.intersection(*sorted(among, key=len))):
            raise unplaced("items")
        keys = [key for name in names for key in self.keys[min(groups)][fold(name)]]
        if len(groups) > 1 or not len(set(keys)) == len(keys) == len(names):
            raise unplaced("unclear")
        return min(groups)

    def over_items(self, profile: Profile, group: int) -> Profile:
        """The items have their own prompt, category and length, so the file's are dropped."""
        keys = tuple(self.keys[group].get(fold(name), [""])[0] for name in profile.options)
        renamed = replace(profile, options=keys, prompts=None, categories=None, characters=None)
        return renamed.select([option.key for option in self.options[group]])
