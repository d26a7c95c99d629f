"""Teaching by routes beside a robot that Nav2 drives."""

from ahirl_core.errors import InputError
from ahirl_high_level.route_dagger import RouteDagger


class RobotDagger(RouteDagger):
    """It shows the robot's route while the robot is under way, and asks about others meanwhile."""

    @property
    def under_way(self) -> bool:
        """Whether the route that is shown is the robot's."""
        return self.running and self._under_way

    def halted(self) -> None:
        """Take note that the robot's drive is over, which is no label."""
        if self.under_way:
            self._abandon()
            self.ending = ""

    def verbs(self) -> set[str]:
        """Offer no other task while the robot's is shown, since its next plan would replace it."""
        withheld = {"start", "goal", "swap", "skip"} if self.under_way else set()
        return super().verbs() - withheld - {"finish"}

    def finish(self) -> None:
        """Refuse: one click in a viewer must not stop a robot's planner."""
        raise InputError("every label is saved; to stop AHIRL, press Ctrl-C where it was launched")
