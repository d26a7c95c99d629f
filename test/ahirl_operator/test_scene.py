from itertools import permutations

import pytest
from support.desk import TASK, Desk

from ahirl_core.robots import ANT
from ahirl_operator.actions import offered
from ahirl_operator.captions import SETTLED, captions, farewell
from ahirl_operator.scene import EPISODES_KEPT, NOTE_SECONDS, Playback, Progress, Request


@pytest.fixture
def desk():
    return Desk().begin(3)


@pytest.mark.parametrize("order", list(permutations(range(4))))
def test_an_episode_is_shown_whatever_order_its_messages_come_in(desk, order):
    scene, tick = desk.scene, ("run", 4, 7)
    messages = [
        lambda: scene.set_task(tick, TASK),
        lambda: scene.set_progress(tick, Progress(turn="asking")),
        lambda: scene.set_request(tick, Request(7, (2.0, 2.0))),
        lambda: scene.about(tick).move(7, ANT.standing(TASK.start)),
    ]
    for number in order:
        messages[number]()
    episode = scene.episode
    assert (episode.number, episode.step, episode.request.step) == (4, 7, 7)
    assert "Your turn" in desk.headline.text


def test_an_episode_that_is_sent_again_keeps_its_trail_and_request(desk):
    desk.reach(0, asking=True)
    for step in range(3):
        desk.scene.episode.move(step, ANT.standing((1.0 + step, 1.0, 0.0)))
    desk.scene.set_task(("run", 3, 2), TASK)
    assert len(desk.scene.episode.trail) == 3
    assert desk.scene.episode.request


def test_stray_messages_leave_the_episode_that_is_shown(desk):
    scene = desk.begin(1, turn="asking").scene
    scene.set_progress(("run", 999, 0), Progress(turn="finished"))
    for number in range(2 * EPISODES_KEPT):
        scene.set_task(("other", number, 0), TASK)
    assert (scene.episode.run, scene.episode.number, scene.progress.turn) == ("run", 3, "starting")
    assert desk.begin(4).scene.episode.number == 4


def test_a_replay_may_go_back_and_then_shows_nothing_of_later(desk):
    scene = desk.scene
    scene.live = False
    scene.set_playback(Playback("playing", 50.0, 70.0))
    desk.begin(1, turn="asking").reach(5, asking=True)
    scene.tell("took back label 3")
    scene.set_playback(Playback("paused", 1.0, 70.0, jumps=1))
    scene.set_request(("", 0, 0), None)
    assert (scene.episode.number, scene.episode.request) == (1, None)
    assert not scene.episode.trail
    assert not scene.notes
    assert desk.headline.text.startswith("Replay, paused")
    assert captions(scene).figures.text.endswith("episode 1 | 0:01 of 1:10")


def test_the_status_has_the_turn_the_clicks_and_recent_success(desk):
    figures = {"labels": 12, "label_budget": 40, "recent_episodes": 5, "recent_successes": 4}
    desk.begin(4, turn="policy", settled=True, **figures).scene.tell(SETTLED.lower())
    assert captions(desk.scene) == (
        ("The policy is steering; click to correct it", "plain"),
        ("12 of 40 clicks | 4 of the last 5 reached the goal", "plain"),
        [(SETTLED, "good")],
        [],
    )
    desk.scene.missing = ["simulator"]
    assert desk.headline.text == "Waiting for the missing simulator node"


@pytest.mark.parametrize(
    ("outcome", "tone"), [("success", "good"), ("timeout", "bad"), ("fall", "bad")]
)
def test_an_ending_has_its_outcomes_colour_and_goes_with_its_episode(desk, outcome, tone):
    desk.begin(4, teaching=False, turn="idle", outcome=outcome, ending="So it ended")
    assert desk.headline == ("So it ended. Click the floor to give the ant a goal", tone)
    assert "ended" not in str(captions(desk.begin(5, teaching=False, turn="policy").scene))


def test_a_run_that_is_over_says_where_it_is_and_offers_nothing(desk):
    desk.begin(4, turn="asking", folder="runs/x")
    assert "saved in runs/x" in farewell(desk.scene).notes[0].text
    desk.begin(4, turn="finished", advice="Try ahirl drive runs/x")
    assert farewell(desk.scene).notes[0].text == "Try ahirl drive runs/x"
    assert not any(action.enabled for action in offered(desk.scene))


def test_a_robot_with_no_simulator_has_no_pause_speed_or_watch():
    scene = Desk().show_route().scene
    before, scene.simulated = {action.name.split()[0] for action in offered(scene)}, False
    assert before - {each.name.split()[0] for each in offered(scene)} == {"pause", "speed", "watch"}


def test_a_note_is_one_line_and_fades(desk):
    desk.scene.tell("two\nlines")
    assert desk.told == "two lines"
    desk.now += NOTE_SECONDS
    assert not desk.scene.notes
