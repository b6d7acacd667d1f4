"""Each option's weight in the Plackett-Luce model, which on pairs is Bradley-Terry."""

import math
from typing import Any

import numpy as np

from tallying.engine.arrays import Floats, normalised
from tallying.engine.errors import CountError
from tallying.engine.models.estimates import SETTINGS, Scale, estimate_by, predict
from tallying.engine.models.modes import Mode
from tallying.engine.models.plackett_luce import PlackettLuce
from tallying.engine.models.tournament import FIXTURES, Fixtures, add_tournament, check_fixtures
from tallying.engine.outcome import Outcome
from tallying.engine.profile import MAX_OPTIONS, Profile
from tallying.engine.registry import Context, Method
from tallying.engine.rules.seats import SEATING
from tallying.engine.totals import MAX_OPTIONS_IN_GRIDS
from wording.language import gettext_noop


def run(profile: Profile, context: Context, fixtures: Fixtures, **settings: Any) -> Outcome:
    if fixtures and profile.shape != "pairs":
        raise CountError("forecast-needs-pairs")
    model = PlackettLuce.of(profile)
    outcome, _, posterior = estimate_by(model, WEIGHTS, context, **settings)
    if posterior and profile.shape == "pairs":
        add_tournament(outcome, posterior, profile, fixtures)
    elif posterior and model.options <= MAX_OPTIONS_IN_GRIDS:
        predict(outcome, posterior, np.array([outcome.scores[key] for key in model.observed.options]))
    return outcome


def _expected_log_weights(mode: Mode) -> Floats:
    """Doubt about a gap between two options flattens the odds between them, as in the probit approximation."""
    if not mode.dense:
        return mode.point + np.minimum(mode.variances, 1) / 2
    gaps = (mode.point - mode.point[:, None]) / np.sqrt(1 + math.pi / 8 * mode.gap_variances)
    return -np.logaddexp.reduce(gaps, axis=1)


WEIGHTS = Scale(
    scores=normalised,
    utilities=lambda weights: np.log(np.maximum(weights, 1e-300)),
    expected=_expected_log_weights,
)

METHOD = Method(
    name="plackett-luce",
    title=gettext_noop("Plackett-Luce"),
    summary=gettext_noop(
        "Estimates each option's strength, with a margin of error and its chance of truly being the best."
    ),
    run=run,
    allows_for_unseen=True,
    max_options=MAX_OPTIONS,
    settings=(*SEATING, *SETTINGS, FIXTURES),
    check=check_fixtures,
    score_title=gettext_noop("Strength"),
    score_style="percent",
)
