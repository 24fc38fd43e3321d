"""The study file's JSON schema, for editors. `stopsum schema` prints it."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from stopsum.core.schema import OneOrMore
from stopsum.study import MAY_BE_EMPTY, MODELS

# An editor reads 1 and true as a number and a boolean, where the study file takes them as text.
SCALAR = ["string", "number", "boolean"]


class _AsTyped(GenerateJsonSchema):
    """Adds the short forms that the validators accept."""

    def str_schema(self, schema: Any) -> dict[str, Any]:
        return super().str_schema(schema) | {"type": SCALAR}

    def function_before_schema(self, schema: Any) -> dict[str, Any]:
        full = super().function_before_schema(schema)
        if schema["function"]["function"] is OneOrMore.func:
            return {"anyOf": [full, full["items"]]}
        return full

    def model_schema(self, schema: Any) -> dict[str, Any]:
        full, section = super().model_schema(schema), schema["cls"]
        for key in set(MAY_BE_EMPTY) & set(full["properties"]):
            entry = full["properties"][key]
            about = {k: entry.pop(k) for k in ("description", "default") if k in entry}
            full["properties"][key] = about | {"anyOf": [entry, {"type": "null"}]}
        if "version" in full["properties"]:
            full["properties"]["version"] = {"enum": [1, "1"]}
        expand = getattr(section, "_from_text", lambda value: value)
        short = [
            full["properties"][key]
            for key in (expand("text") if isinstance(expand("text"), dict) else ())
        ]
        return {"anyOf": [full, *short]} if short else full

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_text() -> str:
    references, definitions = models_json_schema(
        [(model, "validation") for model in MODELS.values()], schema_generator=_AsTyped
    )
    schema = {
        "$schema": _AsTyped.schema_dialect,
        "title": "A stopsum study file",
        "type": "object",
        "required": ["model"],
        "properties": {"model": {"enum": list(MODELS)}},
        "allOf": [
            {
                "if": {"properties": {"model": {"const": name}}, "required": ["model"]},
                "then": references[model, "validation"],
            }
            for name, model in MODELS.items()
        ],
    }
    return json.dumps(schema | definitions, indent=1) + "\n"
