"""Child processes that leave nothing behind."""

import ctypes
import signal

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl


def end_with_parent() -> None:
    """Have this process killed when the thread that started it ends, however that ends."""
    _prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
