"""Progress bars, which logs and pipes never get."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm  # noqa: TID251


def progress_bar(
    items: Iterable[Any] | None,
    title: str,
    total: int | None = None,
    *,
    shown: bool = True,
    **options: Any,
) -> Any:
    """Return a tqdm bar that is drawn only if `shown`, and only if standard error is a terminal."""
    return tqdm(items, title, total, disable=None if shown else True, **options)
