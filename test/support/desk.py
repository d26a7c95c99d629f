"""A viewer's scene and gestures with no graph, and a clock that moves only when it is told to."""

import numpy as np

from ahirl_core.robots import ANT
from ahirl_core.world import World
from ahirl_high_level.learned import Learned, Rule, RuleKind
from ahirl_operator.captions import captions
from ahirl_operator.gestures import Gestures
from ahirl_operator.scene import Progress, Request, Scene, Task

TASK = Task(World.from_grid([[0] * 10] * 10), ANT, (1.0, 1.0, 0.0), (8.0, 8.0))
PROPOSAL, ROUTE = (4.0, 4.0), np.linspace(TASK.start[:2], TASK.goal, 20)
VERBS = ("click", "accept", "undo", "redo", "skip", "swap", "start", "goal", "forget", "finish")
SQUARE = np.array([(5.0, 1.0), (7.0, 1.0), (7.0, 3.0), (5.0, 3.0)])
AISLE = Rule(
    kind=RuleKind.ONE_WAY,
    id="one_way 6 2",
    text="One way, 4 m2",
    outline=SQUARE,
    triangles=SQUARE[[(0, 1, 2), (0, 2, 3)], :],
    arrows=np.array([(6.0, 2.0, 0.0)]),
    sure=True,
    label_points=np.array([(6.0, 2.5)]),
    label_texts=("3: click by <b>Zo\u00eb</b>",),
)


class Desk:
    def __init__(self):
        self.now, self.sent = 0.0, []
        self.scene = Scene(lambda: self.now)
        self.scene.live = self.scene.simulated = True
        self.gestures = Gestures(self.scene, self.sent.append)

    def begin(self, episode=0, task=TASK, **progress):
        self.scene.set_task(("run", episode, 0), task)
        self.scene.set_progress(("run", episode, 0), Progress(**{"verbs": VERBS} | progress))
        return self

    def reach(self, step, *, asking, after=0.1):
        self.now += after
        tick = "run", self.scene.episode.number, step
        self.scene.set_request(tick, None)
        self.scene.episode.move(step, ANT.standing((1.0, 1.0, 0.5)))
        if asking:
            self.scene.set_request(tick, Request(step, PROPOSAL))
        return self

    def show_route(self, step=0):
        self.begin(ask="route", turn="asking").scene.learned = Learned((AISLE,))
        self.scene.set_request(("run", 0, step), Request(step, TASK.goal, ROUTE))
        return self

    def click(self, point, handle="", **details):
        self.gestures.press("a", point, handle, **details)
        self.gestures.release("a", point, time=details.get("time"))

    def drag(self, handle, *points):
        self.gestures.press("a", points[0], handle)
        for point in points:
            self.gestures.move("a", point)
        self.gestures.release("a", points[-1])

    @property
    def told(self):
        return self.scene.notes[-1].text

    @property
    def headline(self):
        return captions(self.scene).headline
