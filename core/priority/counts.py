"""What a visit's counts of plants and pests call for."""

from collections import Counter
from collections.abc import Sequence

from core.incidence import Incidence, incidence
from core.labels import LEAF_DISEASES, Label
from core.priority.evidence import Evidence
from core.priority.photo import Priority, highest
from core.priority.rules import Rules, is_between
from core.stop import STAGES, Notes

_ARMYWORM_SIGNS = (Label.ARMYWORM_LARVA, Label.FEEDING_DAMAGE)


def pest_totals(stops: Sequence[Notes]) -> Counter[Label]:
    totals: Counter[Label] = Counter()
    for stop in stops:
        totals.update(stop.pests)
    return +totals


def counts_priority(evidence: Evidence, rules: Rules) -> Priority:
    """The highest that any one rule gives, so more of anything never lowers it."""
    if not (stops := list(evidence.stops.values())):
        return Priority.NONE
    stage, pests, plants = evidence.stage, pest_totals(stops), incidence(stops)
    found = [Priority.REINSPECT] if pests else []
    if any(stop.plants_affected or stop.finding for stop in stops):
        found.append(Priority.MONITOR)
    if not plants:
        return highest(*found)

    if plants.percent >= rules.reinspect_plants and not rules.is_late(stage):
        found.append(Priority.REINSPECT)
    if rules.in_window(stage) or rules.at_risk(stage):
        found.append(_against(incidence(stops, _has_lesions_near_the_ear), rules.disease_plants))
    if not rules.is_late(stage):
        late_whorl = is_between(stage, rules.late_whorl_from, STAGES[-1])
        threshold = rules.armyworm_late if late_whorl else rules.armyworm_early
        found.append(_against(incidence(stops, _has_armyworm), threshold))
    if (
        rules.borer_larvae
        and 100 * pests[Label.BORER_LARVA] >= rules.borer_larvae * plants.examined
    ):
        found.append(Priority.INTERVENE)
    return highest(*found)


def _against(plants: Incidence | None, threshold: float) -> Priority:
    """Past the threshold, a count too small to rule out half of it only prompts a recount."""
    if not plants or plants.percent < threshold:
        return Priority.NONE
    return Priority.INTERVENE if plants.interval[0] >= threshold / 2 else Priority.REINSPECT


def _has_lesions_near_the_ear(stop: Notes) -> bool:
    near = bool(stop.leaf_position and stop.leaf_position.nears_ear)
    return near and stop.finding in (None, Label.UNIDENTIFIED, *LEAF_DISEASES)


def _has_armyworm(stop: Notes) -> bool:
    return stop.finding in _ARMYWORM_SIGNS or (
        not stop.finding and bool(stop.pests.get(Label.ARMYWORM_LARVA))
    )
