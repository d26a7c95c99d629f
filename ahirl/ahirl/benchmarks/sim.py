"""Batched maze stepping beside Gymnasium-Robotics, and whole evaluation beside bare physics."""

import time
from collections.abc import Callable
from contextlib import closing
from itertools import count, product
from typing import Any

import gymnasium
import gymnasium_robotics
import mujoco
import numpy as np
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv

from ahirl.baselines.vector_env import VectorEnv
from ahirl.evaluation import BATCH, Evaluation
from ahirl.teacher import Teacher
from ahirl_core.arrays import Floats
from ahirl_core.progress import progress_bar
from ahirl_core.robots import ANT
from ahirl_core.worlds import Worlds
from ahirl_high_level.pilot import Pilot
from ahirl_high_level.policy import Policy
from ahirl_low_level.controller import Controller
from ahirl_sim.body import SUBSTEPS
from ahirl_sim.physics import Physics

SECONDS = 2.0  # for each case
PEER_SIZES = (2, 8, 32)
REPLAYED_STEPS = 80


def measure(world: str = "rooms", seconds: float = SECONDS) -> dict[str, Any]:
    """Return control steps a second. Both sides step, observe, judge and restart their ants."""
    worlds = Worlds(world)
    env = VectorEnv((worlds.task(0, number, "teach") for number in count()), BATCH, threads=0)
    ours, peers = _rate(env.step, BATCH, seconds), {}
    for vector, size in progress_bar(
        list(product((AsyncVectorEnv, SyncVectorEnv), PEER_SIZES)), "peers"
    ):
        with closing(vector([_peer] * size)) as envs:
            envs.reset(seed=0)
            peers[f"{vector.__name__} of {size}"] = _rate(envs.step, size, seconds)

    with Teacher(labels=30) as teacher:
        policy, shares = teacher.teach(), {}
    for name, cores in (("all_cores", 0), ("one_core", 1)):
        evaluation = Evaluation(worlds=worlds, cores=cores)
        began = time.perf_counter()
        whole = sum(each.steps for each in evaluation.results(policy))
        rate, bare = whole / (time.perf_counter() - began), _bare_rate(evaluation, policy, seconds)
        shares[name] = {
            "whole": round(rate),
            "bare": round(bare),
            "share": round(rate / bare, 2),
        }
    return {
        "ours": ours,
        "peer": max(peers.values()),
        "ratio": ours / max(peers.values()),
        "unit": "steps/s of 5 substeps under implicitfast, with random torques",
        "peers": {name: round(rate) for name, rate in peers.items()},
        "evaluation": shares,
    }


def _peer() -> gymnasium.Env[Any, Any]:
    gymnasium.register_envs(gymnasium_robotics)
    env: Any = gymnasium.make("AntMaze_Medium-v5", disable_env_checker=True)
    body = env.unwrapped.ant_env
    body.model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    body.frame_skip = SUBSTEPS
    return env


def _rate(step: Callable[[Floats], object], ants: int, seconds: float) -> float:
    torques = np.random.default_rng(0).uniform(-1, 1, (1000, ants, ANT.nu)).astype(np.float32)
    began, steps = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < seconds:
        step(torques[steps % len(torques)])
        steps += 1
    return steps * ants / spent


def _bare_rate(evaluation: Evaluation, policy: Policy, seconds: float) -> float:
    """Time the physics alone, on the torques with which the policy walks the same mazes."""
    tasks, ants = (
        list(map(evaluation.task, range(BATCH))),
        Physics(ANT, BATCH, threads=evaluation.cores),
    )
    pilots = list(map(Pilot, map(evaluation.planner(policy), tasks)))
    worlds, recorded = [task.world for task in tasks], list[Floats]()
    controller, spent, steps = Controller.load(), 0.0, 0
    while spent < seconds:
        for index, task in enumerate(tasks):
            ants.reset(index, task.world, ANT.standing(task.start))
        for step in range(REPLAYED_STEPS):
            if step == len(recorded):
                states = zip(pilots, ants.qpos, ants.qvel, strict=True)
                subgoals = [pilot.subgoal(step, qpos, qvel) for pilot, qpos, qvel in states]
                recorded.append(controller.actions(worlds, ants.qpos, ants.qvel, subgoals))
            began = time.perf_counter()
            ants.step(recorded[step])
            spent, steps = spent + time.perf_counter() - began, steps + BATCH
    return steps / spent
