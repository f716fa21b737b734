"""Protobuf messages as plain dictionaries. The other way needs no code: their constructors take dictionaries."""

from collections.abc import Callable
from datetime import UTC
from functools import cache
from typing import Any

Json = dict[str, Any]
Convert = Callable[[Any], Any]


def plain(message: Any) -> Json:
    """Every field is there. Enums are names, times are datetimes, and an unset message or optional field is None."""
    defaults, containers, fields = _plan(message.DESCRIPTOR)
    result = defaults.copy()
    for name, empty in containers:
        result[name] = empty()
    for field, value in message.ListFields():
        name, convert = fields[field]
        result[name] = convert(value) if convert else value
    return result


@cache
def _plan(descriptor: Any) -> tuple[Json, list[tuple[str, type]], dict[Any, tuple[str, Convert | None]]]:
    defaults: Json = {}
    containers: list[tuple[str, type]] = []
    fields = {}
    for field in descriptor.fields:
        convert = _one(field)
        defaults[field.name] = None
        if field.message_type and field.message_type.GetOptions().map_entry:
            containers.append((field.name, dict))
            convert = _each_value(_one(field.message_type.fields_by_name["value"]))
        elif field.is_repeated:
            containers.append((field.name, list))
            convert = _each(convert)
        elif not field.has_presence:
            defaults[field.name] = convert(field.default_value) if convert else field.default_value
        fields[field] = (field.name, convert)
    return defaults, containers, fields


def _one(field: Any) -> Convert | None:
    if field.enum_type:
        names = {value.number: value.name for value in field.enum_type.values}
        # A newer server may send a value that has no name here.
        return lambda number: names.get(number, number)
    if field.message_type and field.message_type.full_name == "google.protobuf.Timestamp":
        return lambda time: time.ToDatetime(UTC)
    return plain if field.message_type else None


def _each(convert: Convert | None) -> Convert:
    return (lambda values: [convert(value) for value in values]) if convert else list


def _each_value(convert: Convert | None) -> Convert:
    return (lambda values: {key: convert(value) for key, value in values.items()}) if convert else dict
