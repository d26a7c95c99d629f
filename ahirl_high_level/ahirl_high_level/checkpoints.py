"""The policy as a fold over the labels, with checkpoints so that little is ever fitted twice."""

import copy
import hashlib
import logging
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from ahirl_core.errors import InputError, describe
from ahirl_core.outputs import write_atomically
from ahirl_core.progress import progress_bar
from ahirl_core.threads import one_blas_thread
from ahirl_high_level.labels import Label
from ahirl_high_level.policies import POLICIES
from ahirl_high_level.policy import Policy
from ahirl_high_level.settings import Settings

RECENT = 32  # policies kept in memory, for undo
INTERVAL = 25  # labels between the older checkpoints on disk
KEPT = 4  # of those

log = logging.getLogger(__name__)


def dump_policy(policy: Policy) -> bytes:
    """Return a policy's state as safetensors."""
    return save({name: np.ascontiguousarray(value) for name, value in policy.state.items()})


def load_policy(name: str, seed: int, content: bytes) -> Policy:
    """Make a policy again."""
    try:
        state = load(content)
    except (SafetensorError, KeyError) as error:  # the latter for a type that numpy lacks
        raise InputError(f"the policy is damaged: {describe(error)}") from None
    policy = POLICIES[name](seed)
    if state.keys() != policy.state.keys() or not all(np.isfinite(v).all() for v in state.values()):
        raise InputError(f"that is not the state of a {name} policy")
    return type(policy)(seed, state)


class Checkpoints:
    """A checkpoint is named after all that it depends on, so a stale one is never used."""

    def __init__(
        self,
        settings: Settings,
        run: Path | None = None,
        *,
        writable: bool = False,
        kind: type[Policy] | None = None,
    ) -> None:
        """`kind` is a variant of the settings' policy, for a study that keeps to memory."""
        self._kind = kind or POLICIES[settings.policy]
        self._name, self._seed = settings.policy, settings.seed
        self._folder, self._writable = run and run / "policy", writable
        self._recent: OrderedDict[str, Policy] = OrderedDict()
        self._labels: list[Label] = []
        self._keys = [_digest(f"{self._name} {self._kind.version} {self._seed}".encode())]

    @one_blas_thread
    def fit(self, labels: Sequence[Label]) -> Policy:
        """Return the policy of these labels, starting from the nearest checkpoint."""
        self._follow(labels)
        known, policy = self._nearest()
        counts, shown = range(known + 1, len(labels) + 1), self._folder is not None
        for count in progress_bar(counts, "fitting", delay=2, unit="label", shown=shown):
            policy = policy.learn(labels[:count])
            self._keep(count, policy, on_disk=count % INTERVAL == 0)
        self._keep(len(labels), policy, on_disk=True)
        return policy

    def branch(self) -> "Checkpoints":
        """Return a copy that keeps to memory."""
        other = copy.copy(self)
        other._recent, other._keys, other._folder = self._recent.copy(), list(self._keys), None
        return other

    def _follow(self, labels: Sequence[Label]) -> None:
        """Bring `_keys` in line with the labels: key n stands for the first n of them."""
        same = min(len(labels), len(self._labels))
        if same and labels[same - 1] is not self._labels[same - 1]:
            same = 0
        del self._keys[same + 1 :]
        for label in labels[same:]:
            self._keys.append(_digest(f"{self._keys[-1]} {label.fingerprint}".encode()))
        self._labels = list(labels)

    def _nearest(self) -> tuple[int, Policy]:
        files = self._files()
        for count in reversed(range(len(self._keys))):
            if (key := self._keys[count]) in self._recent:
                return count, self._recent[key]
            for path in (path for path in files if path.name.startswith(f"{count:06}-{key}-")):
                try:
                    content = path.read_bytes()
                    if path.stem.endswith(_digest(content)):
                        return count, load_policy(self._name, self._seed, content)
                except (OSError, InputError):
                    pass
                log.warning("%s is damaged; fitting it again from the labels", path)
        return 0, self._kind(self._seed)

    def _keep(self, count: int, policy: Policy, *, on_disk: bool) -> None:
        self._recent[self._keys[count]] = policy
        if len(self._recent) > RECENT:
            self._recent.popitem(last=False)
        if not (on_disk and self._folder and self._writable):
            return
        content = dump_policy(policy)
        path = self._folder / f"{count:06}-{self._keys[count]}-{_digest(content)}.safetensors"
        older = range(count - count % INTERVAL, max(0, count - KEPT * INTERVAL), -INTERVAL)
        wanted = tuple(f"{n:06}-{self._keys[n]}-" for n in older if n != count)
        try:
            self._folder.mkdir(exist_ok=True)
            write_atomically(path, content)
            for other in [*self._files(), *self._folder.glob("*.partial")]:
                if other != path and not other.name.startswith(wanted):
                    other.unlink()
        except OSError as error:
            log.warning("could not save %s: %s; the labels are safe", path, describe(error))

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("*.safetensors")) if self._folder else []


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
