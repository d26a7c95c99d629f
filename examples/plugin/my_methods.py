"""A policy, a selector and an operator of one's own. `pip install` this folder to use them."""

import numpy as np

from ahirl import Plan, Policy


class Stride(Policy):
    """Heads straight for the goal, and learns only how far ahead the operator clicks."""

    def untaught(self):
        """Return the state before any label: named arrays."""
        return {"stride": np.zeros(1)}

    def learn(self, labels):
        """Return a new policy that also knows the last label."""
        label, stride = labels[-1], self.state["stride"]
        clicked = np.linalg.norm(np.subtract(label.point, label.position))
        return Stride(self.seed, {"stride": stride + (clicked - stride) / len(labels)})

    def plan(self, world, goal):
        """Apply the policy to one world and goal."""
        return Beeline(np.array(goal), self.state["stride"])


class Beeline(Plan):
    """`qpos` and `qvel` have a row for each ant."""

    def __init__(self, goal, stride):
        self.goal, self.stride = goal, stride

    def proposals(self, qpos, qvel):
        """Return a subgoal for each ant."""
        offset = self.goal - qpos[:, :2]
        distance = np.linalg.norm(offset, axis=1, keepdims=True)
        return qpos[:, :2] + offset * np.minimum(1, self.stride / (distance + 1e-9))


def longest(plan, qpos, qvel, rng):
    """Score each candidate start by the length of the policy's route. The highest is chosen."""
    routes = (plan.route(*state) for state in zip(qpos, qvel, strict=True))
    return np.array([np.linalg.norm(np.diff(route, axis=0), axis=1).sum() for route in routes])


def hasty(request, rng):
    """Answer a request: accept one time in three, and else click the goal itself."""
    return "accept" if rng.random() < 1 / 3 else request.goal
