"""Turning the messages of a bag with older definitions into today's.

Fields are matched by name. One that the bag lacks keeps its default, and an array of fixed length
may have become a sequence. So adding a field to a message needs no change here. Removing one, or
giving a new one another default, does.
"""

import array
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from rclpy.serialization import serialize_message
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ahirl.bags import catalog
from ahirl_core.errors import InputError
from ahirl_core.robots import ANT
from ahirl_core.ros import convert
from ahirl_high_level import format1
from ahirl_high_level.ros.messages import to_briefing
from ahirl_msgs import msg

_REMOVED = {"ahirl_msgs/msg/World": {"generated": (Nodetype.BASE, ("bool", 0))}}

Fields = dict[str, dict[str, Any]]  # by type: each field's description by its name, in order


def upgrader(kind: Any, definition: str) -> Callable[[bytes], bytes] | None:
    """Return what converts a serialized message of that definition, or None if it is today's.

    The result is empty for a damaged message. A definition with a field that is not ours is
    refused, since leaving the field out might change the meaning.
    """
    name = catalog.type_name(kind)
    try:
        theirs, ours = _fields(definition, name), _fields(catalog.definition(kind), name)
    except (TypesysError, AssertionError):
        raise InputError(f"the bag's definition of {name} is damaged") from None
    if all(list(theirs.get(each, {}).items()) == list(ours[each].items()) for each in ours):
        return None
    for each, fields in theirs.items():
        known = ours.get(each, {}) | _REMOVED.get(each, {})
        for field, old in fields.items():
            if field not in known or not _fits(old, known[field]):
                raise InputError(
                    f"{name} has other fields in the bag than in this AHIRL, such as {field}; "
                    "if the bag is of a later version, upgrade AHIRL"
                )
    # rosbags makes code of a definition, so it gets only names that are known to be ours.
    store = get_typestore(Stores.EMPTY)
    store.register({each: ([], list(theirs[each].items())) for each in theirs.keys() & ours.keys()})
    return partial(_upgrade, store, kind)


def _fields(definition: str, name: str) -> Fields:
    types = get_types_from_msg(definition, name)
    return {each: dict(fields) for each, (_, fields) in types.items()}


def _fits(old: Any, new: Any) -> bool:
    return bool(
        new == old or (old[0] == Nodetype.ARRAY and new == (Nodetype.SEQUENCE, (old[1][0], 0)))
    )


def _upgrade(store: Typestore, kind: Any, content: bytes) -> bytes:
    try:
        old = store.deserialize_cdr(content, catalog.type_name(kind))
        return bytes(serialize_message(_copy(old, kind())))
    except (SerdeError, InputError, LookupError):
        return b""


def _copy(old: Any, new: Any) -> Any:
    for name in new.get_fields_and_field_types().keys() & vars(old).keys():
        value, default = getattr(old, name), getattr(new, name)
        if hasattr(value, "__msgtype__"):
            value = _copy(value, default)
        elif isinstance(default, array.array):
            value = array.array(default.typecode, np.asarray(value, default.typecode).tobytes())
        elif isinstance(default, np.ndarray):
            value = np.array(value, default.dtype)
        elif isinstance(default, list):
            value = [_element(each) for each in value]
        setattr(new, name, value)
    if hasattr(getattr(old, "world", None), "generated"):
        _from_first_release(old.world, new)
    return new


def _element(old: Any) -> Any:
    if hasattr(old, "__msgtype__"):
        return _copy(old, catalog.message_type(old.__msgtype__)())
    return old.item() if isinstance(old, np.generic) else old


def _from_first_release(world: Any, new: Any) -> None:
    """Move what a world of 0.1.0 held to where it belongs now."""
    cells, briefing = format1.split_world(
        world.cells.tobytes(), world.rows * world.cols, world.generated, bool(world.floor_names)
    )
    new.world.cells = array.array("B", cells)
    if isinstance(new, msg.Label):
        new.briefing = to_briefing(briefing)
    else:
        new.robot = convert.to_robot(ANT)
