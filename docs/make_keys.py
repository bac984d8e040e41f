"""Prints docs/keys.md from the spec's schema: uv run python docs/make_keys.py > docs/keys.md"""

import json
import re

from reportgen.spec.schema import spec_schema

MOST_PLACES = 9


def kind(field):
    if "$ref" in field:
        name = field["$ref"].split("/")[-1]
        return f"[{name}](#{name.lower()})"
    if "anyOf" in field:
        return " or ".join(kind(option) for option in field["anyOf"] if option.get("type") != "null")
    if "enum" in field or "const" in field:
        return ", ".join(f"`{choice}`" for choice in field.get("enum", [field.get("const")]))
    name = field["type"][0] if isinstance(field["type"], list) else field["type"]
    if name == "array":
        return f"list of {kind(field.get('items') or field['prefixItems'][0])}"
    if name == "object":
        return f"mapping to {kind(field['additionalProperties'])}"
    return field.get("format") or {"string": "text", "boolean": "true or false"}.get(name, name)


def need(key, field, part):
    if key in part.get("required", ()):
        return "required"
    if field.get("final"):
        return "required if final"
    return "" if field.get("default") in (None, [], {}) else f"`{json.dumps(field['default']).strip(chr(34))}`"


def places(schema):
    """Each part of the schema with the keys under which it stands, in the order of a spec."""
    found = {"Spec": []}

    def visit(part, path):
        for key, field in part["properties"].items():
            for name in dict.fromkeys(re.findall(r'"#/\$defs/(\w+)"', json.dumps(field))):
                found.setdefault(name, []).append(path + key)
                if len(found[name]) == 1:
                    visit(schema["$defs"][name], f"{path}{key}.")

    visit(schema, "")
    return found


def page():
    schema = spec_schema()
    lines = [
        "# Spec keys",
        "",
        "Every key, generated from `schemas/spec.json`. The first table has the top level, and links to each part.",
        "[The spec](spec.md) shows how they fit together.",
    ]
    for name, paths in places(schema).items():
        part = schema["$defs"].get(name, schema)
        shown = [f"`{path}`" for path in paths[:MOST_PLACES]] + ["and others"] * (len(paths) > MOST_PLACES)
        under = f" Under {', '.join(shown)}." if paths else ""
        lines += [
            "",
            f"## {name}",
            "",
            " ".join(part["description"].split()) + under,
            "",
            "| Key | Value | Default | Meaning |",
            "|---|---|---|---|",
        ]
        for key, field in part["properties"].items():
            lines.append(f"| `{key}` | {kind(field)} | {need(key, field, part)} | {field['description']} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(page(), end="")
