import numpy as np
import pytest
from support.commands import refusal
from support.lessons import stored_labels

from ahirl import Agent, InputError, Teacher, World
from ahirl_core.worlds import Worlds
from ahirl_high_level.actions import Idle, Reset, Wait
from ahirl_high_level.checkpoints import Checkpoints
from ahirl_high_level.driving import Driving
from ahirl_high_level.learner import Learner
from ahirl_high_level.settings import Settings
from ahirl_high_level.store import Store


def test_a_program_teaches_an_ordinary_run_that_an_agent_then_follows(hall, tmp_path):
    flags = {"world": hall, "robot": "wheeled", "ask": "route", "labels": 3, "seed": 0}
    with Teacher(tmp_path / "run", **flags) as teacher:
        for request in teacher:
            assert request.route[[0, -1]].tolist() == [[*request.position], [*request.goal]]
            with pytest.raises(InputError, match="in a wall"):
                teacher.click((6.5, 4.5))
            if request.via:
                teacher.accept()
            else:
                teacher.click(np.array([6.5, 8.5]))
        with pytest.raises(InputError, match="no request is open"):
            teacher.accept()
        planned = teacher.policy.cost_map(request.world).route((2.0, 3.5), (11.0, 3.5))
    stored = [(each.kind, each.operator) for each in stored_labels(tmp_path / "run")]
    assert stored == [("asked", "python"), ("accepted", "python"), ("asked", "python")]
    assert Agent.load(tmp_path / "run").route((2.0, 3.5), (11.0, 3.5)) == pytest.approx(planned)
    Teacher(tmp_path / "run").close()  # the lock is free again


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ({"viewer": "web"}, "for the ROS graph"),
        ({"lables": 3}, "lables"),
        ({"operator": "lazzy"}, "choose from web, rviz, scripted, sloppy, random, waypoint, lazy"),
        ({"operator": "web"}, "is a person"),
        ({"world": "nowhere.yaml"}, "not a file"),
        ({"keep": "up"}, "keep"),
        ({"world": World.from_grid(np.zeros((9, 9)), 1.0)}, "a world that has a name"),
    ],
)
def test_a_wrong_flag_is_named_and_leaves_no_folder(flags, reason, tmp_path):
    with pytest.raises(InputError, match=reason):
        Teacher(tmp_path / "run", **flags)
    assert not (tmp_path / "run").exists()


def test_rules_are_for_scripted_operators_and_those_need_an_end(tmp_path):
    assert "--keep is for scripted" in refusal("teach", tmp_path / "run", "--keep", "left")
    with pytest.raises(InputError, match="never end"):
        Teacher().teach()


def test_teaching_in_another_building_says_what_carries_over(hall, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("AHIRL_WARNED", "")
    with Teacher(tmp_path / "run", world=hall, robot="wheeled", pool=1) as teacher:
        teacher.request()
        teacher.click((6.5, 8.5))
    assert not capsys.readouterr().err
    with Teacher(tmp_path / "run", world="site") as teacher:
        teacher.request()
    assert "not a building that was taught" in capsys.readouterr().err


def test_while_driving_an_ending_belongs_to_its_goal_alone(hall):
    settings, worlds = Settings(world=hall), Worlds(hall)
    driving = Driving(Learner(Store(), Checkpoints(settings)), worlds, settings.briefing(worlds), 0)

    def arrive(place):
        while isinstance(action := driving.next(), Wait):
            action.future.result()
        assert isinstance(action, Reset) and driving.ending == ""
        driving.observe(action.episode, 0, worlds.robot.standing(place), action.state.qvel)
        assert isinstance(driving.next(), Idle)
        return driving.ending

    driving.learner.policy.result()
    assert arrive(driving.next().task.start) == ""  # it had no goal
    driving.set_start((2.0, 3.5, 0.0))
    assert arrive((2.0, 3.5, 0.0)) == ""
    driving.set_goal((11.0, 3.5))
    assert arrive((11.0, 3.5, 0.0)) == "success"
    driving.set_goal((2.0, 3.5))
    assert arrive((6.5, 4.5, 0.0)) == "fall"
