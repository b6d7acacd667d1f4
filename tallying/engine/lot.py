"""Breaking ties by lot, the same way on every recount."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

# A file has no secret draw of its own, so its lot is public and fixed.
DEFAULT_SEED = "rankwell"
FIRST_PLACE = "first place"


@dataclass
class Lot:
    """Orders options by SHA-256 of the seed, a line feed and the key, and remembers what it was asked to decide."""

    seed: str = DEFAULT_SEED
    draws: list[dict[str, Any]] = field(default_factory=list)

    def order(self, keys: Iterable[str]) -> list[str]:
        """The keys with the most favoured first."""
        return sorted(keys, key=lambda key: hashlib.sha256(f"{self.seed}\n{key}".encode()).digest())

    def draw(self, keys: Iterable[str], decides: str) -> list[str]:
        """As `order`, and the result will show the draw."""
        order = self.order(keys)
        if len(order) > 1:
            self.record(decides, order)
        return order

    def record(self, decides: str, order: list[str]) -> None:
        self.draws.append({"decides": decides, "order": order})

    def drawn_for(self, decides: str) -> list[str] | None:
        return next((draw["order"] for draw in self.draws if draw["decides"] == decides), None)
