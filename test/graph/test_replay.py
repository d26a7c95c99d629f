from rclpy.time import Time
from support.bags import released_bag

from ahirl.member import Member
from ahirl_core.ros import topics
from ahirl_msgs import msg


def test_a_watched_replay_waits_pauses_goes_back_and_stays_open(processes, probe):
    parameters = {"bag": str(released_bag("hall")), "watched": True, "episode": 4, "rate": 0.001}
    reports, states, statuses, clocks, frames = map(
        probe.watch, (topics.PLAYBACK, topics.STATE, topics.STATUS, topics.CLOCK, topics.TF)
    )
    player = processes.member(Member("ahirl.bags.player:Player", parameters))

    def order(verb, value=0.0, *, until):
        probe.publish(topics.PLAYBACK_COMMAND, msg.PlaybackCommand(verb=verb, value=value))
        probe.wait(lambda: until(reports[-1]), verb)

    probe.wait(lambda: reports and states and statuses)
    first = reports[-1]
    assert (first.state, list(first.episodes), len(first.label_times)) == ("waiting", [3, 4], 2)
    assert first.position == first.episode_times[1]
    assert (states[-1].tick.episode, states[-1].tick.step, statuses[-1].labels) == (4, 0, 3)

    order("play", until=lambda now: now.position > first.position)
    order("pause", until=lambda now: now.state == "paused")
    order("seek", float("nan"), until=lambda _: "must be finite" in player.output)
    order("rate", 0.0, until=lambda now: now.rate == 0)
    order("play", until=lambda now: now.state == "ended" and statuses[-1].labels == 4)
    assert reports[-1].position == first.duration

    order("episode", 3.0, until=lambda now: now.jumps == 2 and states[-1].tick.episode == 3)
    assert (reports[-1].state, reports[-1].position, states[-1].tick.step) == ("paused", 0, 0)
    order("seek", first.label_times[1], until=lambda _: states[-1].tick.episode == 4)
    order("seek", 0.0, until=lambda now: now.jumps == 4)
    order("play", until=lambda now: now.state == "ended")
    probe.linger(0.7)
    times = [Time.from_msg(each.clock).nanoseconds for each in clocks]
    assert len(times) > 3 and times == sorted(times)
    assert frames[-1].transforms[0].header.stamp == clocks[-1].clock

    assert player.poll() is None
    probe.publish(topics.COMMAND, msg.Command(id="end", verb="finish"))
    player.finish()
