"""The maximum of a smooth function, by limited-memory BFGS (Liu and Nocedal, 1989) on gradients alone.

scipy's L-BFGS-B compares values of the function, which near the maximum drown in rounding. With its tolerances at
zero it ended over 1e-8 away, the width of a tie, in 14 of 50 random elections. This ended within 2e-11, and sooner.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from tallying.engine.arrays import Floats

MEMORY = 20
TOLERANCE = 1e-10
LONGEST_STEP = 3.0
# Steps this short that no longer shrink are rounding error in the gradient.
NOISE = 1e-7
MOST_CUTS, DEEPEST_CUT = 10, 0.1

VectorMap = Callable[[Floats], Floats]
History = deque[tuple[Floats, Floats, float]]  # each step, the fall of the gradient along it, and their product


def optimise(gradient_at: VectorMap, start: Floats, scale: VectorMap, most_steps: int) -> tuple[Floats, bool]:
    """The maximum, and whether `most_steps`, of about a gradient each, reached it. `scale` guesses at −Hessian⁻¹."""
    point, gradient = start, gradient_at(start)
    history: History = deque(maxlen=MEMORY)
    shortest, stalled = np.inf, 0
    for _ in range(most_steps):
        step = _direction(gradient, history, scale)
        length = np.abs(step).max()
        stalled = stalled + 1 if shortest <= length < NOISE else 0
        shortest = min(shortest, length)
        if length < TOLERANCE or stalled > MEMORY:
            return point + step, True
        step *= min(1, max(LONGEST_STEP, np.abs(point).max() / 2) / length)
        step, reached = _shorten(gradient_at, point, step, float(gradient @ step))
        change = gradient - reached
        if (curvature := float(change @ step)) > 0:
            history.append((step, change, curvature))
        point, gradient = point + step, reached
    return point, False


def _direction(gradient: Floats, history: History, scale: VectorMap) -> Floats:
    direction, shares = gradient.copy(), []
    for step, change, curvature in reversed(history):
        shares.append(step.dot(direction) / curvature)
        direction -= shares[-1] * change
    direction = scale(direction)
    if history:
        _, change, curvature = history[-1]
        direction *= curvature / change.dot(scale(change))
    for (step, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - change.dot(direction) / curvature) * step
    return direction


def _shorten(gradient_at: VectorMap, point: Floats, step: Floats, rise: float) -> tuple[Floats, Floats]:
    """Cuts a step back until it ends before the function falls steeply again."""
    reached = gradient_at(point + step)
    for _ in range(MOST_CUTS):
        if (fall := -float(reached @ step)) <= rise / 2:
            break
        cut = max(rise / (rise + fall), DEEPEST_CUT)
        step, rise = step * cut, rise * cut
        reached = gradient_at(point + step)
    return step, reached
