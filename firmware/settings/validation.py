"""What a setting allows: as a pydantic schema, and in words."""

import json
from dataclasses import Field
from typing import Any

MAX_TEXT = 200
MAX_ITEMS = 100


def fits(key: Field[Any], value: object) -> bool:
    # Only pydantic's core, and only for a file with settings in it: its models would double the time of `resolve`.
    from pydantic_core import SchemaValidator, core_schema

    schemas: dict[type, core_schema.CoreSchema] = {
        bool: core_schema.bool_schema(strict=True),
        int: core_schema.int_schema(strict=True),
        str: core_schema.str_schema(strict=True, max_length=MAX_TEXT),
    }
    schema, choices = schemas[_item_type(key)], key.metadata["allowed"]
    if isinstance(choices, range):
        schema = core_schema.int_schema(strict=True, ge=choices.start, lt=choices.stop)
    elif choices:
        schema = core_schema.chain_schema([schema, core_schema.literal_schema(list(choices))])
    if isinstance(key.default, tuple):
        schema = core_schema.list_schema(schema, strict=True, max_length=MAX_ITEMS)
    return SchemaValidator(schema).isinstance_python(value)


def allowed(key: Field[Any]) -> str:
    choices = key.metadata["allowed"]
    if isinstance(choices, range):
        words = f"a whole number from {choices[0]} to {choices[-1]}"
    elif choices:
        words = f"one of {', '.join(map(json.dumps, choices))}"
    else:
        words = "true or false" if _item_type(key) is bool else f"text in quotes, up to {MAX_TEXT} characters"
    return f"a [list], each item {words}" if isinstance(key.default, tuple) else words


def _item_type(key: Field[Any]) -> type:
    if isinstance(key.default, tuple):
        return type(key.default[0]) if key.default else str
    return type(key.default)
