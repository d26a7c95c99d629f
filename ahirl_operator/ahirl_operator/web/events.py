"""What a tab reports: its pointer in the map frame, and the choices made in its panel."""

from typing import Literal

from pydantic import BaseModel, FiniteFloat, ValidationError

from ahirl_core.errors import InputError
from ahirl_operator.gestures import NUDGE, Gestures, Moment


class Event(BaseModel):
    """`time` is by the tab's clock, and `seen` the moment that it showed."""

    type: Literal["press", "move", "release", "cancel", "choose", "seek", "layer"]
    name: str = ""  # of an action or a heat map
    handle: str = ""
    point: tuple[FiniteFloat, FiniteFloat] = (0.0, 0.0)
    slop: FiniteFloat = NUDGE
    time: FiniteFloat | None = None
    seen: Moment | None = None
    position: FiniteFloat = 0.0  # s into a replay

    @classmethod
    def parse(cls, text: str) -> "Event":
        """Read an event, or refuse it."""
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise InputError(f"a tab sent no event: {error.errors()[0]['msg']}") from None

    def pass_to(self, gestures: Gestures, tab: int) -> None:
        """Make a gesture of it, if it is part of one."""
        match self.type:
            case "press":
                gestures.press(
                    tab, self.point, self.handle, slop=self.slop, seen=self.seen, time=self.time
                )
            case "move":
                gestures.move(tab, self.point)
            case "release":
                gestures.release(tab, self.point, time=self.time)
            case "cancel":
                gestures.cancel(tab)
            case "choose":
                gestures.choose(self.name, tab, seen=self.seen, time=self.time)
