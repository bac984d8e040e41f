"""The JSON Schema that lets an editor complete and explain a spec."""

from typing import Any

from .study import Spec


def spec_schema() -> dict[str, Any]:
    schema = Spec.model_json_schema()
    # pydantic leaves out a description that the referred part has too, but not every editor follows the reference.
    for part in (schema, *schema["$defs"].values()):
        for field in part.get("properties", {}).values():
            if "$ref" in field:
                field.setdefault("description", schema["$defs"][field["$ref"].split("/")[-1]]["description"])
    _accept_what_the_loader_does(schema)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _accept_what_the_loader_does(node: Any) -> None:
    """An editor reads `positive: 1` as a number, where the loader keeps it as text."""
    if isinstance(node, dict):
        if node.get("type") == "string" and "minLength" in node:
            node["type"] = ["string", "number", "boolean"]
        if node.pop("x-several", False):
            node.update({key: value for key, value in node["items"].items() if key == "format"})
            single = node["items"].get("type", "object")
            node["type"] = ["array", *([single] if isinstance(single, str) else single)]
            if "string" in node["type"]:
                node["type"] = ["array", "string", "number", "boolean"]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            _accept_what_the_loader_does(child)
