from itertools import permutations

import pytest

from ahirl_core.robots import ANT
from ahirl_core.world import World
from ahirl_operator.captions import SETTLED, captions
from ahirl_operator.scene import EPISODES_KEPT, NOTE_SECONDS, Progress, Scene, Task

TASK = Task(World.from_grid([[0] * 10] * 10), (1.0, 1.0, 0.0), (8.0, 8.0))


def show(scene, number, **progress):
    scene.set_task(("run", number, 0), TASK)
    scene.set_progress(("run", number, 0), Progress(**progress))


def text(scene):
    return "\n".join(caption.text for caption in captions(scene))


@pytest.fixture
def scene():
    scene = Scene()
    scene.live = True
    show(scene, 3)
    return scene


@pytest.mark.parametrize("order", list(permutations(range(4))))
def test_an_episode_is_shown_whatever_order_its_messages_come_in(scene, order):
    tick = "run", 4, 7
    messages = [
        lambda: scene.set_task(tick, TASK),
        lambda: scene.set_progress(tick, Progress(turn="asking")),
        lambda: scene.set_request(tick, (2.0, 2.0)),
        lambda: scene.about(tick).move(7, ANT.standing(TASK.start)),
    ]
    for number in order:
        messages[number]()
    episode = scene.episode
    assert (episode.number, episode.step, episode.request.step) == (4, 7, 7)
    assert "Your turn" in text(scene)


def test_an_episode_that_is_sent_again_keeps_its_trail_and_request(scene):
    for step in range(3):
        scene.episode.move(step, ANT.standing((1.0 + step, 1.0, 0.0)))
    scene.set_request(("run", 3, 2), (2.0, 2.0))
    scene.set_task(("run", 3, 2), TASK)
    assert len(scene.episode.trail) == 3
    assert scene.episode.request


def test_stray_messages_leave_the_episode_that_is_shown(scene):
    show(scene, 1)
    scene.set_progress(("run", 999, 0), Progress(turn="finished"))
    for number in range(2 * EPISODES_KEPT):
        scene.set_task(("other", number, 0), TASK)
    assert (scene.episode.run, scene.episode.number, scene.progress) == ("run", 3, Progress())
    show(scene, 4)
    assert scene.episode.number == 4


def test_a_replay_may_go_back(scene):
    scene.live = False
    show(scene, 1, turn="asking")
    assert scene.episode.number == 1
    assert text(scene).startswith("Replay")


def test_the_status_has_the_turn_the_clicks_and_recent_success(scene):
    figures = {"labels": 12, "label_budget": 40, "recent_episodes": 5, "recent_successes": 4}
    show(scene, 4, turn="policy", settled=True, **figures)
    scene.tell(SETTLED.lower())
    assert text(scene).splitlines() == [
        "The policy is steering; click to correct it",
        "12 of 40 clicks | 4 of the last 5 reached the goal",
        SETTLED,
    ]
    scene.missing = ["simulator"]
    assert text(scene).startswith("Waiting for the missing simulator node")


def test_a_note_is_one_line_and_fades():
    now = [0.0]
    scene = Scene(lambda: now[0])
    scene.tell("two\nlines")
    assert "two lines" in text(scene)
    now[0] += NOTE_SECONDS
    assert "two lines" not in text(scene)
