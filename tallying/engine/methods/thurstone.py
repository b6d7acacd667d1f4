"""Each option's mean utility in the normal random utility model."""

from typing import Any

from tallying.engine.arrays import evened, labels
from tallying.engine.models.estimates import SETTINGS, Scale, estimate_by, predict
from tallying.engine.models.likeness import SAME_UTILITY
from tallying.engine.models.observations import Observations
from tallying.engine.models.thurstone import MODELS, affordable
from tallying.engine.outcome import Outcome, Table, heading
from tallying.engine.profile import Profile
from tallying.engine.registry import Context, Method
from tallying.engine.rules.seats import SEATING
from tallying.engine.settings import Setting
from wording import Message
from wording.language import gettext_noop

MEANS = Scale(
    scores=lambda utilities: utilities - utilities.mean(axis=0),
    utilities=lambda means: means,
    expected=lambda mode: mode.point[: mode.likelihood.options],
)


def run(profile: Profile, context: Context, variances: str, **settings: Any) -> Outcome:
    everything = Observations.of(profile)
    observed = affordable(everything)
    model = MODELS[variances](observed)
    outcome, point, posterior = estimate_by(model, MEANS, context, **settings)
    if observed is not everything:
        outcome.notes.append(Message("sampled-ballots"))
    if variances == "free":
        sds = model.sds(posterior.draws.points if posterior else point[:, None]).mean(axis=1)
        alike = posterior.likeness.alike if posterior else labels(sds, SAME_UTILITY)
        _add_sds(outcome, dict(zip(observed.options, evened(sds, alike).tolist(), strict=True)))
    if posterior:
        predict(outcome, posterior)
    return outcome


def _add_sds(outcome: Outcome, sds: dict[str, float]) -> None:
    outcome.details["sds"] = {key: sds[key] for key in outcome.scores}
    columns = [heading("option", "option"), heading("mean-utility"), heading("standard-deviation")]
    rows = [[key, score, sds[key]] for key, score in outcome.scores.items()]
    outcome.explanations.append(Table(Message("divisiveness"), columns, rows, Message("divisiveness-caption")))


METHOD = Method(
    name="thurstone",
    title=gettext_noop("Normal random utility"),
    summary=gettext_noop(
        "Estimates how much voters like each option on average and, if asked, how much they disagree about it."
    ),
    run=run,
    allows_for_unseen=True,
    max_options=100,
    settings=(
        *SEATING,
        Setting(
            "variances",
            gettext_noop("Whether voters disagree equally about every option."),
            "equal",
            choices=tuple(MODELS),
        ),
        *SETTINGS,
    ),
    score_title=gettext_noop("Mean utility"),
)
