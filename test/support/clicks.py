"""Labels made by hand."""

import numpy as np

from ahirl_high_level.briefing import Briefing
from ahirl_high_level.labels import Kind, Label


def click_at(world, position, goal, point, briefing=None, **fields):
    """Return the label of a click on `point`, with the robot at rest."""
    briefing = briefing or Briefing()
    qpos, qvel = briefing.robot.at_rest(np.array([[*position, 0.0]]))
    known = {"id": "", "episode": 0, "step": 0, "kind": Kind.ASKED, "time": 0, "response_time": 0}
    state = {"world": world, "goal": goal, "qpos": qpos[0], "qvel": qvel[0], "point": point}
    return Label(briefing=briefing, **known | state | fields)
