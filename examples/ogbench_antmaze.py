"""Let a taught run cross OGBench's ant mazes, with their physics, tasks and step limits.

pip install --no-deps ogbench
python examples/ogbench_antmaze.py runs/demo
"""

import argparse

import gymnasium
import numpy as np
import ogbench  # noqa: F401  (registers the environments)

from ahirl import Agent, World

TASKS = range(1, 6)


def cross(agent: Agent, env: gymnasium.Env, task: int, seed: int) -> bool:
    """Run one episode, and tell whether the ant reached the goal."""
    np.random.seed(seed)  # OGBench draws starts and goals from numpy's global state
    observation, _ = env.reset(seed=seed, options={"task_id": task})
    maze = env.unwrapped
    agent.reset(World.from_grid(maze.maze_map, cell=4.0, origin=(-6.0, -6.0)), maze.cur_goal_xy)
    while True:
        torques = agent.act(qpos=observation[:15], qvel=observation[15:])
        observation, _, terminated, truncated, info = env.step(torques)
        if terminated or truncated:
            return bool(info["success"])


def main() -> None:
    """Print the success rate of each maze and task."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("run")
    parser.add_argument("--episodes", type=int, default=20, help="for each task (default 20)")
    arguments = parser.parse_args()
    agent, seeds = Agent.load(arguments.run), range(arguments.episodes)
    for size in ("medium", "large", "giant"):
        env = gymnasium.make(f"antmaze-{size}-v0")
        rates = [np.mean([cross(agent, env, task, seed) for seed in seeds]) for task in TASKS]
        by_task = " ".join(f"{rate:.0%}" for rate in rates)
        print(f"antmaze-{size}-v0: {np.mean(rates):.1%} (by task: {by_task})", flush=True)


if __name__ == "__main__":
    main()
