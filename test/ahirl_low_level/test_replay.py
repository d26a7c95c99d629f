import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ahirl_low_level.replay import Replay


@given(st.integers(0, 1000), st.integers(1, 30))
def test_hindsight_looks_ahead_within_one_ants_episode(seed, capacity):
    rng, replay = np.random.default_rng(seed), Replay(steps=capacity, ants=3)
    episodes = np.zeros(3, int)
    for time in range(40):
        ants = np.flatnonzero((rng.random(3) < 0.6) | (time == 0))
        ended = rng.random(len(ants)) < 0.2
        replay.add(ants, ended, ant=ants, episode=episodes[ants], time=np.full(len(ants), time + 1))
        episodes[ants] += ended
    rows, later = replay.draw(rng, 200, horizon=5)
    now, soon = replay.take(rows[later >= 0]), replay.take(later[later >= 0])
    assert replay.take(rows).time.all()
    assert (now.ant == soon.ant).all()
    assert (now.episode == soon.episode).all()
    assert (now.time <= soon.time).all()
