"""Finding a method by name: ours, or one that another package registers."""

from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import cast

from ahirl_core.errors import InputError


class Registry[T]:
    """Imports a method only when it is asked for. Others join through `ahirl.KIND` entry points."""

    def __init__(self, kind: str, **builtin: str) -> None:
        self._kind, self._builtin = kind, builtin

    def check(self, name: str) -> str:
        """Return the `module:object` that a name stands for."""
        if name in self._builtin:
            return self._builtin[name]
        installed = {entry.name: entry.value for entry in entry_points(group=f"ahirl.{self._kind}")}
        if name not in installed:
            names = ", ".join([*self._builtin, *installed])
            raise InputError(f"unknown {self._kind} '{name}'; choose from {names}")
        return installed[name]

    def __getitem__(self, name: str) -> T:
        target = self.check(name)
        try:
            return cast(T, resolve_name(target))
        except (ImportError, AttributeError) as error:
            raise InputError(f"the {self._kind} '{name}' can't be loaded: {error}") from None
