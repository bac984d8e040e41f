"""Prints docs/keys.md from the spec's schema: uv run python docs/make_keys.py > docs/keys.md"""

import json

from reportgen.spec.schema import spec_schema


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


def page():
    schema = spec_schema()
    lines = [
        "# Spec keys",
        "",
        "Every key, generated from `schemas/spec.json`. [The spec](spec.md) shows how they fit together.",
    ]
    for name, part in {"Spec": schema, **schema["$defs"]}.items():
        lines += [
            "",
            f"## {name}",
            "",
            " ".join(part["description"].split()),
            "",
            "| Key | Value | Default | Meaning |",
            "|---|---|---|---|",
        ]
        for key, field in part["properties"].items():
            lines.append(f"| `{key}` | {kind(field)} | {need(key, field, part)} | {field['description']} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(page(), end="")
