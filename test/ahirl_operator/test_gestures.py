import math

import pytest
from support.desk import AISLE, PROPOSAL, ROUTE, TASK, Desk

from ahirl_high_level.labels import Kind
from ahirl_operator.actions import BUTTONS, offered
from ahirl_operator.gestures import LONGEST_DRAG, REACTION, Click, Command, Control, Drag
from ahirl_operator.scene import Playback

HERE, THERE, FIRST = (2.0, 2.0), (6.0, 3.0), ("run", 0, 0)


@pytest.fixture
def desk():
    return Desk().begin().reach(0, asking=True)


@pytest.fixture
def routes():
    return Desk().show_route()


def stored(desk):
    return [wish for wish in desk.sent if not isinstance(wish, Drag)]


def test_a_click_answers_the_request_or_else_corrects(desk):
    desk.click(HERE)
    desk.reach(1, asking=False)
    desk.reach(9, asking=False, after=0.8)
    desk.click(HERE)
    assert desk.sent == [
        Click(FIRST, Kind.ASKED, HERE),
        Click(("run", 0, 9), Kind.CORRECTION, HERE),
    ]


@pytest.mark.parametrize(("asking", "handle"), [(False, ""), (True, ""), (True, "subgoal")])
def test_a_double_click_is_one_label_whatever_has_appeared_under_it(desk, asking, handle):
    desk.click(HERE)
    desk.reach(5, asking=asking)
    desk.click((2.1, 2.0), handle)
    assert len(desk.sent) == 1
    assert "double click" in desk.told


@pytest.mark.parametrize(("own_gap", "our_gap", "count"), [(0.2, 3.0, 1), (0.8, 0.0, 2)])
def test_a_lagging_client_is_timed_by_its_own_clock(desk, own_gap, our_gap, count):
    desk.click(HERE, time=100.0)
    desk.reach(5, asking=True, after=our_gap)
    desk.click(HERE, time=100.0 + own_gap)
    assert len(desk.sent) == count


def test_a_lagging_client_answers_what_it_showed(desk):
    seen = desk.gestures.moment
    desk.begin(1).reach(0, asking=True, after=5)
    desk.click(HERE, seen=seen)
    desk.gestures.choose("accept", "a", seen=seen)
    assert [click.tick for click in desk.sent] == [FIRST, FIRST]


def test_quick_clicks_at_other_spots_all_count(desk):
    for step, point in enumerate([HERE, THERE, HERE, THERE]):
        desk.reach(step, asking=True)
        desk.click(point)
    assert [click.tick[2] for click in desk.sent] == [0, 1, 2, 3]


def test_a_gesture_keeps_the_tick_of_its_press(desk):
    desk.gestures.press("a", HERE)
    desk.gestures.press("b", PROPOSAL, "subgoal")
    desk.reach(20, asking=True, after=3)
    desk.gestures.release("a", HERE)
    desk.gestures.release("b", THERE)
    assert [click.tick[2] for click in desk.sent] == [0, 0]


def test_a_press_just_after_a_request_closed_is_no_correction(desk):
    desk.reach(1, asking=False)
    desk.click(HERE)
    assert desk.sent == [Click(FIRST, Kind.ASKED, HERE)]


@pytest.mark.parametrize(("after", "count"), [(REACTION / 2, 0), (2 * REACTION, 1)])
def test_a_click_meant_for_the_last_maze_does_not_answer_the_next(desk, after, count):
    desk.begin(0, turn="ended").begin(1).reach(0, asking=True, after=after)
    desk.click(HERE)
    assert len(desk.sent) == count


@pytest.mark.parametrize(
    ("press", "release", "why"),
    [
        (HERE, THERE, "a drag"),
        (HERE, None, "a drag"),
        (None, HERE, "closed a menu"),
        ((math.nan, 1.0), (math.nan, 1.0), "not finite"),
    ],
)
def test_what_is_no_click_is_ignored_with_a_word(desk, press, release, why):
    if press:
        desk.gestures.press("a", press)
    desk.gestures.release("a", release)
    assert not desk.sent
    assert why in desk.told


@pytest.mark.parametrize(("point", "kind"), [(PROPOSAL, Kind.ACCEPTED), (THERE, Kind.ASKED)])
def test_the_proposal_is_dragged_or_accepted(desk, point, kind):
    desk.drag("subgoal", PROPOSAL, point)
    assert stored(desk) == [Click(FIRST, kind, point)]


def test_a_viewer_that_dies_in_mid_drag_lets_go(desk):
    desk.gestures.press("a", PROPOSAL, "subgoal")
    assert desk.gestures.dragging
    desk.now += LONGEST_DRAG + 1
    assert not desk.gestures.dragging


@pytest.mark.parametrize(
    ("verb", "hand", "count"),
    [("accept", "a", 1), ("skip", "a", 1), ("skip", None, 2), ("undo", "a", 2), ("redo", "a", 2)],
)
def test_undo_and_redo_may_be_pressed_quickly_but_not_what_acts_unseen(desk, verb, hand, count):
    desk.gestures.choose(verb, hand)
    desk.reach(5, asking=True)
    desk.gestures.choose(verb, hand)
    assert len(desk.sent) == count


def test_there_is_nothing_to_accept_while_the_ant_walks():
    desk = Desk().begin()
    desk.gestures.choose("accept")
    assert not desk.sent
    assert "nothing to accept" in desk.told


def test_nothing_is_sent_before_the_first_episode():
    desk = Desk()
    desk.click(HERE)
    assert "no episode" in desk.told
    desk.gestures.choose("undo")
    assert not desk.sent


def test_a_click_while_driving_is_a_goal():
    desk = Desk().begin(teaching=False).reach(0, asking=False)
    desk.click(HERE)
    assert desk.sent == [Command(FIRST, "goal", (*HERE, pytest.approx(0.5)))]


@pytest.mark.parametrize("teaching", [True, False])
def test_a_tool_stays_until_it_has_worked(teaching):
    desk = Desk().begin(teaching=teaching).reach(0, asking=teaching)
    desk.gestures.choose("tool start")
    for point, refused in ((HERE, True), (PROPOSAL, False)):
        assert "move the ant" in desk.headline.text
        desk.click(point, "subgoal" if point == PROPOSAL else "")
        desk.gestures.answered(desk.sent[-1], refused=refused)
    assert [wish.verb for wish in desk.sent] == ["start", "start"]
    assert not desk.scene.tool


def test_a_dragged_route_is_previewed_and_stays_bent_until_the_next_comes(routes):
    routes.gestures.press("a", PROPOSAL, "route")
    routes.gestures.move("a", HERE)
    assert routes.sent == [Drag(FIRST, HERE)]
    routes.scene.episode.preview = ROUTE
    routes.show_route(1)  # a live robot's route is renewed in mid-drag
    routes.gestures.release("a", THERE)
    assert stored(routes) == [Click(FIRST, Kind.ASKED, THERE)]
    assert routes.scene.episode.preview is ROUTE
    routes.show_route(2)
    assert routes.scene.episode.preview is routes.scene.episode.held is None


def test_a_route_springs_back_if_its_drag_is_refused_or_given_up(routes):
    routes.drag("route", PROPOSAL, THERE)
    routes.gestures.answered(routes.sent[-1], refused=True)
    assert routes.scene.episode.held is None
    routes.gestures.press("a", PROPOSAL, "route")
    routes.gestures.move("a", HERE)
    routes.gestures.cancel("a")
    assert routes.scene.episode.held is None
    assert len(stored(routes)) == 1


@pytest.mark.parametrize("handle", ["route", "start", "goal"])
def test_a_handle_that_is_only_touched_stores_nothing(routes, handle):
    routes.drag(handle, PROPOSAL, (4.01, 4.0))
    assert not routes.sent
    assert f"drag the {handle}" in routes.told


@pytest.mark.parametrize("end", ["start", "goal"])
def test_dragging_an_end_tries_another_route(routes, end):
    routes.drag(end, TASK.goal, THERE)
    assert routes.sent == [Command(FIRST, end, (*THERE, 0.0))]


def test_an_area_is_selected_by_its_tag_and_only_then_can_be_forgotten(routes):
    routes.gestures.choose(f"forget {AISLE.id}")
    routes.click(HERE, f"select {AISLE.id}")
    assert (routes.scene.rule, routes.sent) == (AISLE, [])
    routes.gestures.choose(f"forget {AISLE.id}")
    assert routes.sent == [Command(FIRST, "forget", points=(5, 1, 7, 1, 7, 3, 5, 3))]


def test_a_replay_offers_only_its_own_controls(desk):
    desk.scene.live = False
    timeline = {"episodes": (0, 1), "episode_times": (0.0, 10.0), "label_times": (3.0, 12.0, 15.0)}
    desk.scene.set_playback(Playback("paused", 12.0, 16.0, **timeline))
    desk.click(HERE)
    desk.gestures.choose("undo")
    assert not desk.sent
    for action in offered(desk.scene):
        if action.group == BUTTONS and action.enabled and action.name != "finish":
            desk.gestures.choose(action.name)
    assert desk.sent == [Control("play"), *(Control("seek", t) for t in (7, 16, 3, 15, 10))]
