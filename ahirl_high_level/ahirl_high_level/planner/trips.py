"""A recorded trip: it is about as cheap as any rival between its ends."""

from ahirl_core.roadmap import NoRouteError
from ahirl_high_level.labels import Label
from ahirl_high_level.planner import routes
from ahirl_high_level.planner.cost_map import CostMap
from ahirl_high_level.planner.evidence import Evidence, Option

MARGIN = 0.2


def evidence(number: int, label: Label, costs: CostMap) -> Evidence | None:
    """Return a trip's evidence."""
    if label.route is None or not (rivals := search(label, costs)):
        return None
    driven = costs.terrain.option(label.route, odds=routes.ODDS, trodden=1.0)
    return Evidence.of(number, [driven, *rivals], routes.SHARPNESS, routes.SHARES)


def search(label: Label, costs: CostMap) -> list[Option]:
    """Return the routes that are now the trip's strongest rivals."""
    try:
        return [] if label.route is None else [routes.rival(label.route, costs, MARGIN)]
    except NoRouteError:
        return []
