"""Climbing to the top of a smooth function, by limited-memory BFGS.

It looks at gradients alone. Near the top, differences of the function itself drown in rounding, and a general
optimiser stops there with too few digits to tell whether two options tie.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from tallying.engine.models.observations import Vector

MEMORY = 20
TOLERANCE = 1e-10
LONGEST_STEP = 3.0
# Steps this short that no longer shrink are rounding error in the gradient.
NOISE = 1e-7


def climb(
    slope_at: Callable[[Vector], Vector], start: Vector, scale: Callable[[Vector], Vector], most_steps: int
) -> tuple[Vector, bool]:
    """The top, and whether it was reached. `scale` multiplies by a guess at the inverse of minus the Hessian."""
    point, slope = start, slope_at(start)
    history: deque[tuple[Vector, Vector, float]] = deque(maxlen=MEMORY)
    shortest, stalled = np.inf, 0
    for _ in range(most_steps):
        step = _direction(slope, history, scale)
        length = np.abs(step).max()
        stalled = stalled + 1 if shortest <= length < NOISE else 0
        shortest = min(shortest, length)
        if length < TOLERANCE or stalled > MEMORY:
            return point + step, True
        step *= min(1, max(LONGEST_STEP, np.abs(point).max() / 2) / length)
        step, reached = _shorten(slope_at, point, step, float(slope @ step))
        change = slope - reached
        if (bend := float(change @ step)) > 0:
            history.append((step, change, bend))
        point, slope = point + step, reached
    return point, False


def _direction(
    slope: Vector, history: deque[tuple[Vector, Vector, float]], scale: Callable[[Vector], Vector]
) -> Vector:
    direction, shares = slope.copy(), []
    for step, change, bend in reversed(history):
        shares.append(step @ direction / bend)
        direction -= shares[-1] * change
    direction = scale(direction)
    if history:
        _, change, bend = history[-1]
        direction *= bend / (change @ scale(change))
    for (step, change, bend), share in zip(history, reversed(shares), strict=True):
        direction += (share - change @ direction / bend) * step
    return direction


def _shorten(slope_at: Callable[[Vector], Vector], point: Vector, step: Vector, rise: float) -> tuple[Vector, Vector]:
    """Cuts a step back until it ends before the slope has turned far downhill."""
    reached = slope_at(point + step)
    for _ in range(10):
        if (fall := -float(reached @ step)) <= rise / 2:
            break
        cut = max(rise / (rise + fall), 0.1)
        step, rise = step * cut, rise * cut
        reached = slope_at(point + step)
    return step, reached
