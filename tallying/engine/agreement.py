"""Which of a question's methods reach the same decision."""

from tallying.engine.document import Json
from tallying.engine.registry import get_method


def rival_methods(question: Json) -> list[str]:
    """The methods that have answered the same question as the official one, which comes first."""
    official = question["official"]
    decided = [name for name, result in question["results"].items() if result.get("winners")]
    if official not in decided:
        return []
    picks = get_method(official).picks
    return [official, *(name for name in decided if name != official and get_method(name).picks == picks)]


def camps_of(question: Json) -> list[Json]:
    """Those methods, grouped by their winners or, if they share out money, their amounts. The official camp leads."""
    camps: dict[frozenset[object], Json] = {}
    for name in rival_methods(question):
        result = question["results"][name]
        choice = frozenset(result["amounts"].items() if result.get("amounts") else result["winners"])
        camps.setdefault(choice, {"winners": result["winners"], "methods": []})["methods"].append(name)
    return list(camps.values())
