"""A differential-drive base: a disc on two driven wheels, with a caster in front and one behind."""

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.robots import CONTROL_STEP, Robot
from ahirl_core.world import World
from ahirl_sim.body import PHYSICS_STEP, WALL_SLOTS, Body
from ahirl_sim.skeleton import BASE, Link, Skeleton, Solid

SHELL, NOSE, TYRE = (0.95, 0.5, 0.1), (1.0, 1.0, 1.0), (0.12, 0.12, 0.14)
SIDES = {"left": 1, "right": -1}
MASS = 10.0  # kg
GYRATION = 0.15  # m at most: a large base carries its weight in the middle, and turns as promptly
ACCELERATION = 5.0  # m/s² at most, so that the wheels follow a command within about one step
# The bumper gives by this much, so a wall is always judged to be touched before it stops the disc.
BUMPER = 0.02  # m


class WheeledBody(Body):
    """The base's frame lies midway between the wheels' hubs, with x forward."""

    takes_twist = True

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        self.limits = np.array([robot.speed, robot.turn_rate])
        self._wheel = float(robot.standing((0.0, 0.0, 0.0))[2])  # radius
        self._half_track = 0.8 * robot.radius
        self._to_wheels = np.array([[1, 1], [-self._half_track, self._half_track]]) / self._wheel

        radius, top, tread = robot.radius, 1.2 * self._wheel, 0.08 * robot.radius
        shell = Solid((0, 0, -self._wheel / 2), (0, 0, top), radius, SHELL, rounded=False)
        nose = Solid((0.2 * radius, 0, top), (0.8 * radius, 0, top), 0.13 * radius, NOSE)
        tyre = Solid((0, -tread, 0), (0, tread, 0), self._wheel, TYRE, rounded=False)
        wheels = tuple(
            Link(
                name=f"{side}_wheel_link",
                parent=BASE,
                origin=(0, sign * self._half_track, 0),
                solids=(tyre,),
                joint=f"{side}_wheel",
                axis=(0, 1, 0),
            )
            for side, sign in SIDES.items()
        )
        self.skeleton = Skeleton(robot.name, (shell, nose), wheels)

    def controls(self, actions: Floats) -> Floats:
        """Return the wheels' speeds, (v ∓ ω · half the track) / wheel radius, left then right."""
        speed, turn = np.moveaxis(np.clip(actions, -self.limits, self.limits)[..., None], -2, 0)
        return speed * self._to_wheels[0] + turn * self._to_wheels[1]

    def mjcf(self, scenery: str = "", integrator: str = "implicitfast") -> str:
        """Return the model. The casters slide freely, and bear weight only when the base tips."""
        radius, wheel = self.robot.radius, self._wheel
        torque, rotor = MASS * ACCELERATION * wheel / 2, 0.1 * MASS * wheel**2
        inertia = MASS * min(radius / 2, GYRATION) ** 2
        casters = "".join(
            f'<geom size="{wheel / 2}" pos="{x * radius} 0 {0.001 * radius - wheel / 2}" '
            'condim="1" priority="1"/>'
            for x in (-0.7, 0.7)
        )
        wheels = "".join(
            f"""<body pos="0 {sign * self._half_track} 0">
              <joint name="{side}_wheel" axis="0 1 0" armature="{rotor}"/>
              <geom size="{wheel}" mass="{MASS / 1000}"/>
            </body>"""
            for side, sign in SIDES.items()
        )
        motors = "".join(
            f'<velocity joint="{side}_wheel" kv="{2 * rotor / PHYSICS_STEP}" '
            f'forcerange="{-torque} {torque}"/>'
            for side in SIDES
        )
        return f"""
        <mujoco model="wheeled">
          <option timestep="{PHYSICS_STEP}" integrator="{integrator}"/>
          <default><geom conaffinity="0" solref="{2 * PHYSICS_STEP} 1"/></default>
          <worldbody>
            <geom name="floor" type="plane" size="0 0 1" conaffinity="1"/>
            {scenery}
            <body name="base" pos="0 0 {wheel}">
              <freejoint/>
              <inertial pos="0 0 0" mass="{MASS}" diaginertia="{inertia} {inertia} {inertia}"/>
              <geom type="cylinder" size="{radius - BUMPER} {wheel / 2}"/>
              {casters}{wheels}
            </body>
          </worldbody>
          <actuator>{motors}</actuator>
        </mujoco>"""

    def walls_near(self, world: World, position: Floats) -> tuple[Floats, float]:
        """Return the nearest of the map's own wall pixels, or none while all are out of reach."""
        point = position.item(0), position.item(1)
        reach = self.robot.radius + 1.2 * self.robot.speed * CONTROL_STEP
        if (leeway := world.clearance_at(point) - reach) > 0:
            return np.empty((0, 4)), leeway
        span = int(reach / world.cell) + 1
        window = np.mgrid[-span : span + 1, -span : span + 1].reshape(2, -1).T
        pixels = window + np.floor(world.locate(point)).astype(int)
        inside = np.clip(pixels, 0, np.subtract(world.walls.shape, 1))
        solid = world.walls[*inside.T] | (inside != pixels).any(axis=1)
        centres = (pixels[solid, ::-1] + 0.5) * world.cell
        nearest = np.argsort(np.hypot(*(centres - world.to_grid(point)).T), kind="stable")
        centres = centres[nearest[:WALL_SLOTS]]
        return np.hstack([centres, np.full_like(centres, world.cell / 2)]), 0.0
