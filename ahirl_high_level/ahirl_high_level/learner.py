"""The labels and the policy that follows from them, fitted in the background."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from ahirl_core.errors import InputError
from ahirl_core.threads import one_blas_thread
from ahirl_high_level.checkpoints import Checkpoints
from ahirl_high_level.labels import Label
from ahirl_high_level.policy import Policy
from ahirl_high_level.store import Store

FRESH = 200  # labels whose mazes keep what was worked out about them


class Learner:
    """Work is done in the order in which it was asked for, on one thread."""

    def __init__(self, store: Store, checkpoints: Checkpoints) -> None:
        self.store, self._checkpoints = store, checkpoints
        self.labels = store.labels()
        self.answers = sum(label.kind.is_answer for label in self.labels)  # the expert cost
        self.undone: list[Label] = []  # what `redo` can restore, the next last
        self.on_change: Callable[[Label], None] = lambda _: None  # told once it is on disk
        self._worker = ThreadPoolExecutor(1, "fit")
        self._ignored_from: int | None = None
        self.policy: Future[Policy] = self._fit()

    def add(self, label: Label) -> None:
        """Store a label and start its fit."""
        if not self.store.add([label]):
            raise InputError("that label is stored already")
        self.undone.clear()
        self._append(label)

    def undo(self) -> Label:
        """Take back the last label and its effect."""
        if not self.labels:
            raise InputError("there is no label to undo")
        self.store.undo([self.labels[-1].id])
        self.undone.append(label := self.labels.pop())
        self.answers -= label.kind.is_answer
        self._changed(label)
        return label

    def redo(self) -> Label:
        """Restore the label that was last taken back."""
        if not self.undone:
            raise InputError("there is no label to redo")
        self.store.redo([self.undone[-1].id])
        self._append(label := self.undone.pop())
        return label

    def ignore_from(self, episode: int | None) -> None:
        """Keep the labels of this episode and later ones out of the policy, or else none."""
        if episode != self._ignored_from:
            self._ignored_from = episode
            self.policy = self._fit()

    def then[T](self, work: Callable[[Policy], T]) -> Future[T]:
        """Apply `work` to the policy of the labels as they are now."""
        policy = self.policy
        return self._worker.submit(lambda: one_blas_thread(work)(policy.result()))

    def before_last(self) -> Policy:
        """Return the policy as it was before the last label. It waits for the fits."""
        earlier = self._fit(len(self.labels) - 1)
        self.policy = self._fit()
        return earlier.result()

    def branch(self) -> "Learner":
        """Return a copy in memory, which goes on as this one would on being resumed."""
        store = Store()
        store.merge(self.store.history(), self.store.episodes())
        return Learner(store, self._checkpoints.branch())

    def close(self) -> None:
        """Wait for the fit under way, so that it is saved."""
        self._worker.shutdown(cancel_futures=True)

    def _append(self, label: Label) -> None:
        self.labels.append(label)
        self.answers += label.kind.is_answer
        if len(self.labels) > FRESH and not (old := self.labels[-FRESH]).briefing.permanent:
            # A copy drops the distance fields, which are many times the size of the rest.
            self.labels[-FRESH] = replace(old, world=replace(old.world))
        self._changed(label)

    def _changed(self, label: Label) -> None:
        self.policy = self._fit()
        self.on_change(label)

    def _fit(self, count: int | None = None) -> Future[Policy]:
        known, first = len(self.labels) if count is None else count, self._ignored_from
        while first is not None and known and self.labels[known - 1].episode >= first:
            known -= 1
        return self._worker.submit(self._checkpoints.fit, tuple(self.labels[:known]))
