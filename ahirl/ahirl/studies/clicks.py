"""`ahirl study clicks`."""

from ahirl.studies.jobs import Teaching
from ahirl.studies.study import Study
from ahirl_high_level.settings import Settings

STUDY = Study(
    title="Success against clicks",
    about="The default method on unseen mazes. The random operator is a control.",
    methods={
        "rooms": Teaching(marks=(0, 10, 30, 100, 300)),
        "paper": Teaching(marks=(10, 30, 300), settings=Settings(world="paper")),
        "rooms-sloppy": Teaching(marks=(30, 100), operator="sloppy"),
        "rooms-random": Teaching(marks=(100,), operator="random"),
    },
    ours=("rooms",),
    panels=(("labels", "success"), ("labels", "falls")),
)
