import math

import pytest

from ahirl_core.robots import ANT
from ahirl_core.world import World
from ahirl_high_level.labels import Kind
from ahirl_operator.gestures import LONGEST_DRAG, Click, Command, Gestures
from ahirl_operator.scene import Progress, Scene, Task

WORLD = World.from_grid([[0] * 10] * 10)
HERE, THERE, PROPOSAL = (2.0, 2.0), (6.0, 3.0), (4.0, 4.0)


class Desk:
    """A scene whose clock moves only when it is told to."""

    def __init__(self):
        self.now, self.sent = 0.0, []
        self.scene = Scene(lambda: self.now)
        self.gestures = Gestures(self.scene, self.sent.append)

    def begin(self, **progress):
        self.scene.set_task(("run", 0, 0), Task(WORLD, (1.0, 1.0, 0.0), (8.0, 8.0)))
        self.scene.set_progress(("run", 0, 0), Progress(**progress))
        return self

    def reach(self, step, *, asking, after=0.1):
        self.now += after
        self.scene.set_request(("run", 0, step), None)
        self.scene.episode.move(step, ANT.standing((1.0, 1.0, 0.5)))
        if asking:
            self.scene.set_request(("run", 0, step), PROPOSAL)

    def click(self, point):
        self.gestures.press("a", point)
        self.gestures.release("a", point)

    @property
    def told(self):
        return self.scene.notes[-1].text


@pytest.fixture
def desk():
    desk = Desk().begin()
    desk.reach(0, asking=True)
    return desk


def test_a_click_answers_the_request_or_else_corrects(desk):
    desk.click(HERE)
    desk.reach(1, asking=False)
    desk.reach(9, asking=False, after=0.8)
    desk.click(HERE)
    assert desk.sent == [
        Click(("run", 0, 0), Kind.ASKED, HERE),
        Click(("run", 0, 9), Kind.CORRECTION, HERE),
    ]


@pytest.mark.parametrize("asking", [False, True])
def test_a_double_click_is_one_label_even_if_the_next_request_has_come(desk, asking):
    desk.click(HERE)
    desk.reach(5, asking=asking)
    desk.click((2.1, 2.0))
    assert len(desk.sent) == 1
    assert "double click" in desk.told


@pytest.mark.parametrize(
    ("spot", "after", "count"), [(HERE, 1.5, 1), (HERE, 4, 2), ((2.1, 2), 1, 2)]
)
def test_a_lagging_viewer_may_report_the_second_click_late(desk, spot, after, count):
    desk.gestures.lag = 3.0
    desk.click(HERE)
    desk.reach(5, asking=True, after=after)
    desk.click(spot)
    assert len(desk.sent) == count


def test_a_double_click_does_not_accept_the_proposal_that_appears_under_it(desk):
    desk.click(PROPOSAL)
    desk.reach(5, asking=True)
    desk.gestures.press("a", PROPOSAL, on_proposal=True)
    desk.gestures.drop("a", PROPOSAL)
    assert len(desk.sent) == 1


def test_quick_clicks_at_other_spots_all_count(desk):
    for step, point in enumerate([HERE, THERE, HERE, THERE]):
        desk.reach(step, asking=True)
        desk.click(point)
    assert [click.tick[2] for click in desk.sent] == [0, 1, 2, 3]


def test_a_gesture_keeps_the_tick_of_its_press(desk):
    desk.gestures.press("a", HERE)
    desk.gestures.press("b", PROPOSAL, on_proposal=True)
    desk.reach(20, asking=True, after=3)
    desk.gestures.release("a", HERE)
    desk.gestures.drop("b", THERE)
    assert [click.tick[2] for click in desk.sent] == [0, 0]


def test_a_press_just_after_a_request_closed_is_no_correction(desk):
    desk.reach(1, asking=False)
    desk.click(HERE)
    assert desk.sent == [Click(("run", 0, 0), Kind.ASKED, HERE)]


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
    desk.gestures.drop("a", THERE)  # a stray release
    desk.gestures.press("a", (4.2, 4.1), on_proposal=True)
    assert desk.gestures.dragging
    desk.gestures.drop("a", point)
    assert desk.sent == [Click(("run", 0, 0), kind, point)]


def test_a_viewer_that_dies_in_mid_drag_lets_go(desk):
    desk.gestures.press("a", PROPOSAL, on_proposal=True)
    desk.now += LONGEST_DRAG + 1
    assert not desk.gestures.dragging


@pytest.mark.parametrize(("button", "count"), [(True, 1), (False, 2)])
@pytest.mark.parametrize("verb", ["accept", "undo", "skip"])
def test_only_buttons_can_be_double_clicked(desk, verb, button, count):
    desk.gestures.choose(verb, button=button)
    desk.reach(5, asking=True)
    desk.gestures.choose(verb, button=button)
    assert len(desk.sent) == count


def test_there_is_nothing_to_accept_while_the_ant_walks():
    desk = Desk().begin()
    desk.gestures.choose("accept")
    assert not desk.sent
    assert "no proposal" in desk.told


def test_nothing_is_sent_before_the_first_episode():
    desk = Desk()
    desk.click(HERE)
    desk.gestures.choose("undo")
    assert not desk.sent
    assert "no episode" in desk.told


def test_a_click_while_driving_is_a_goal():
    desk = Desk().begin(teaching=False)
    desk.reach(0, asking=False)
    desk.click(HERE)
    assert desk.sent == [Command(("run", 0, 0), "goal", (*HERE, pytest.approx(0.5)))]
