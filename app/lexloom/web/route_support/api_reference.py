"""Group the operations of the OpenAPI document by tag, each with a curl example."""

import json
import re
import shlex
from collections import defaultdict
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

Schema = dict[str, Any]

_JSON_MEDIA_TYPE, _FORM_MEDIA_TYPE = "application/json", "multipart/form-data"


@dataclass(frozen=True)
class ApiOperation:
    method: str
    path: str
    operation: Schema
    query: Schema
    body: Schema
    """This and `query` are object schemas, and may have no properties."""
    is_form: bool
    example: str

    @property
    def responses(self) -> Schema:
        """Responses by status code, except the 422 that every operation returns for invalid input."""
        return {status: response for status, response in self.operation["responses"].items() if status != "422"}


def group_operations_by_tag(document: Schema) -> dict[str, list[ApiOperation]]:
    schemas, operations_by_tag = document["components"]["schemas"], defaultdict(list)
    for path, operations in sorted(document["paths"].items()):
        for method, operation in operations.items():
            operations_by_tag[operation["tags"][0]].append(_build_operation(method.upper(), path, operation, schemas))
    return dict(sorted(operations_by_tag.items()))


def collect_referenced_schemas(document: Schema, operations_by_tag: dict[str, list[ApiOperation]]) -> dict[str, Schema]:
    """Return the schemas that the request bodies and responses reference, transitively."""
    schemas, referenced_names = document["components"]["schemas"], set[str]()
    pending: list[Any] = [
        [operation.body, operation.responses] for operations in operations_by_tag.values() for operation in operations
    ]
    while pending:
        names = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(pending.pop()))) - referenced_names
        referenced_names |= names
        pending += [schemas[name] for name in names]
    return {name: schemas[name] for name in sorted(referenced_names)}


def _build_operation(method: str, path: str, operation: Schema, schemas: Schema) -> ApiOperation:
    parameters = [parameter for parameter in operation.get("parameters", []) if parameter["in"] == "query"]
    query = {
        "properties": {parameter["name"]: parameter["schema"] for parameter in parameters},
        "required": [parameter["name"] for parameter in parameters if parameter["required"]],
    }
    content = operation.get("requestBody", {}).get("content", {})
    body = _resolve_schema(next(iter(content.values()))["schema"], schemas) if content else {"properties": {}}

    url = "$LEXLOOM" + re.sub(r"{(\w+)}", lambda name: f"${name[1].upper()}", path)
    if query["required"]:
        url += "?" + urlencode(_generate_example(query, schemas))
    command = "curl" if method == "GET" else f"curl -X {method}"
    lines = [f'{command} -H "Authorization: Bearer $TOKEN"']
    if _JSON_MEDIA_TYPE in content:
        json_body = json.dumps(_generate_example(body, schemas))
        lines.append(f'-H "Content-Type: {_JSON_MEDIA_TYPE}" -d {shlex.quote(json_body)}')
    elif _FORM_MEDIA_TYPE in content:
        files = {name: "@FILE" for name, field in body["properties"].items() if "binary" in json.dumps(field)}
        lines.append(
            " ".join(f"-F {name}={value}" for name, value in (_generate_example(body, schemas) | files).items())
        )
    return ApiOperation(
        method, path, operation, query, body, _FORM_MEDIA_TYPE in content, " \\\n  ".join([*lines, f'"{url}"'])
    )


def _resolve_schema(schema: Schema, schemas: Schema) -> Schema:
    if "anyOf" in schema:
        return _resolve_schema(schema["anyOf"][0], schemas)
    return schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _generate_example(schema: Schema, schemas: Schema, name: str = "") -> Any:
    """Return a valid value for `schema`. Objects get their required fields; a string is `name` in upper case."""
    schema = _resolve_schema(schema, schemas)
    if choices := schema.get("examples") or schema.get("enum"):
        return choices[0]
    if "properties" in schema:
        return {key: _generate_example(schema["properties"][key], schemas, key) for key in schema.get("required", [])}
    if schema["type"] == "array":
        return [_generate_example(item, schemas, name) for item in schema.get("prefixItems") or [schema["items"]]]
    if schema.get("format") == "date-time":
        return "2026-01-31T09:00:00Z"
    return {"string": name.upper(), "boolean": True}.get(schema["type"], 1)
