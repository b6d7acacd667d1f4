"""One run of the Method of Equal Shares, from a given share in each voter's purse."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from tallying.engine.arrays import Floats
from tallying.engine.budgets.projects import TOLERANCE, Miss, Projects
from tallying.engine.lot import Lot
from tallying.engine.outcome import Table, heading
from wording import Message

# Prices inherit the rounding of every payment before them, so they need more room than a plain sum.
PRICE_TOLERANCE = 1e-10

Offer = tuple[float, int]  # the part of a project's cost that one point pays, and the project


@dataclass
class Purchase:
    share: float
    purses: Floats
    funded: list[int] = field(default_factory=list)
    prices: list[float] = field(default_factory=list)
    spent: int = 0
    ties: list[list[int]] = field(default_factory=list)  # those that only the lot could order


class Market:
    def __init__(self, projects: Projects, lot: Lot) -> None:
        self.projects = projects
        points = projects.points
        self.rows = np.split(points.indices.astype(np.intp), points.indptr[1:-1])
        self.points = np.split(points.data, points.indptr[1:-1])
        self.votes = [projects.votes[rows] for rows in self.rows]
        self.pull = [votes * points for votes, points in zip(self.votes, self.points, strict=True)]
        self.supporters = [float(votes.sum()) for votes in self.votes]
        self.totals = projects.totals.tolist()
        self.least = [cost - min(cost * TOLERANCE, 1e-3) for cost in projects.costs]
        self.are_approvals = bool((points.data == 1).all())
        luck = {key: place for place, key in enumerate(lot.order(projects.options))}
        self.precedence = [(projects.tie_break(index), luck[key]) for index, key in enumerate(projects.options)]
        self.opening = sorted((1 / self.totals[index], index) for index in projects.eligible)

    def buy(self, share: float) -> Purchase:
        """Buys the project that asks least for each unit of utility, until none is affordable or it has overspent."""
        *_earlier, (purchase, _queue) = self._steps(share)
        return purchase

    def overspends(self, share: float) -> bool:
        """Whether `buy` would. It stops once the budget would cover all that is still on offer."""
        costs, budget = self.projects.costs, self.projects.budget
        for purchase, queue in self._steps(share):
            if purchase.spent + sum([costs[index] for _price, index in queue]) <= budget:
                return False
        return purchase.spent > budget

    def _steps(self, share: float) -> Iterator[tuple[Purchase, list[Offer]]]:
        """The purchase and the offers that are left, at the start and after each project."""
        projects = self.projects
        purchase = Purchase(share, np.full(len(projects.votes), share, np.float64))
        queue = [offer for offer in self.opening if self.supporters[offer[1]] * share >= self.least[offer[1]]]
        yield purchase, queue
        while purchase.spent <= projects.budget and (cheapest := self._cheapest(queue, purchase.purses)):
            price, index = cheapest[0] if len(cheapest) == 1 else self._first_of(cheapest, queue, purchase)
            self._pay(index, price, purchase.purses)
            purchase.funded.append(index)
            purchase.prices.append(price)
            purchase.spent += projects.costs[index]
            if rivals := projects.rivals[index]:
                queue = sorted(offer for offer in queue if offer[1] not in rivals)
            yield purchase, queue

    def is_sold_out(self, purchase: Purchase) -> bool:
        """Whether every project that may be funded is, or is excluded by one that is."""
        settled = set(purchase.funded).union(*(self.projects.rivals[index] for index in purchase.funded))
        return settled.issuperset(self.projects.eligible)

    def misses(self, purchase: Purchase) -> dict[int, Miss]:
        missed = {}
        for index in set(self.projects.eligible).difference(purchase.funded):
            cost = self.projects.costs[index]
            left = min(round(purchase.purses[self.rows[index]] @ self.votes[index]), cost - 1)
            case = "few-supporters" if self.supporters[index] * purchase.share < cost else "spent-elsewhere"
            reason = self.projects.exclusion_of(index, purchase.funded) or Message("missed", case=case)
            missed[index] = Miss(left, reason)
        return missed

    def sheet(self, purchase: Purchase) -> Table:
        """A row for each project bought. Its cost is what the drained paid, plus the others' points at the price."""
        purses, left, rows = np.full(len(purchase.purses), purchase.share), self.projects.budget, []
        for index, price in zip(purchase.funded, purchase.prices, strict=True):
            cost, held = self.projects.costs[index], purses[self.rows[index]]
            drained = held < price * cost * self.points[index] * (1 - PRICE_TOLERANCE)
            money, left = held * self.votes[index], left - cost
            payment = round(money[drained].sum()), float(self.pull[index][~drained].sum()), round(price * cost)
            rows.append((self.projects.options[index], cost, round(money.sum()), *payment, left))
            self._pay(index, price, purses)
        columns = [heading("project", "option"), heading("cost", "money"), heading("supporters-hold", "money")]
        columns += [heading("drained-pay", "money"), heading("paying-points"), heading("point-price", "money")]
        columns.append(heading("budget-left", "money"))
        caption = Message("purchases-caption", amount=self.projects.budget, share=round(purchase.share))
        return Table(Message("purchases"), columns, rows, caption)

    def _pay(self, index: int, price: float, purses: Floats) -> None:
        rows, due = self.rows[index], price * self.projects.costs[index]
        left = purses[rows]
        left -= due if self.are_approvals else due * self.points[index]
        purses[rows] = np.maximum(left, 0.0, out=left)

    def _first_of(self, level: list[Offer], queue: list[Offer], purchase: Purchase) -> Offer:
        """Puts the others back."""
        first, *others = sorted(level, key=lambda offer: self.precedence[offer[1]])
        for offer in others:
            heapq.heappush(queue, offer)
        if tied := [index for _price, index in others if self.precedence[index][0] == self.precedence[first[1]][0]]:
            purchase.ties.append([first[1], *tied])
        return first

    def _cheapest(self, queue: list[Offer], purses: Floats) -> list[Offer]:
        """Takes the cheapest offers off the queue. Prices only rise, so most old ones need no second look."""
        offers, limit = [], math.inf
        while queue and queue[0][0] <= limit:
            earlier, index = heapq.heappop(queue)
            if (price := self._price(index, purses, earlier)) is not None:
                offers.append((price, index))
                limit = min(limit, price * (1 + PRICE_TOLERANCE))
        if len(offers) < 2:
            return offers
        for offer in offers:
            if offer[0] > limit:
                heapq.heappush(queue, offer)
        return [offer for offer in offers if offer[0] <= limit]

    def _price(self, index: int, purses: Floats, price: float) -> float | None:
        """The least price, from `price` up, at which supporters cover the cost if none pays more than they have."""
        cost, held, votes = self.projects.costs[index], purses[self.rows[index]], self.votes[index]
        if not cost:
            return price
        if held.dot(votes) < self.least[index]:
            return None
        limits = held if self.are_approvals else held / self.points[index]
        order = limits.argsort()
        if limits.item(order.item(0)) >= price * cost:
            return price
        # Supporters run out in the order of what each can pay for a point, until the others can cover the rest.
        limits, pull = limits[order], self.pull[index][order]
        paid, others = np.add.accumulate(limits * pull), np.add.accumulate(pull[::-1])[::-1]
        drained = int((paid[:-1] + limits[:-1] * others[1:]).searchsorted(cost))
        return max(price, (cost - (paid.item(drained - 1) if drained else 0.0)) / others.item(drained) / cost)
