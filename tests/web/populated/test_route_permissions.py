"""Checks the permissions of every registered route, so that a new route cannot be left unprotected."""

import ast
import re
import traceback
from pathlib import Path
from typing import NamedTuple

import pytest
from fastapi import params
from fastapi.routing import iter_route_contexts
from lxml import html
from pydantic import create_model
from sqlalchemy import select

import lexloom.web
from lexloom.common.errors import ConflictError
from lexloom.services.access_control.permissions import ROLES, is_permitted
from lexloom.storage.project_scope import build_project_filter, list_project_tables
from lexloom.storage.tables.base import Base
from lexloom.web.dependencies import PermissionCheck
from lexloom.web.idempotency import claim_idempotency_key

PUBLIC_PATHS = {"/health", "/sign-in", "/sign-in/{secret}", "/invitations/{secret}", "/published/{key}"}

READ_ONLY_POST_PATHS = {
    "/api/projects/{project_id}/pairs/{pair_id}/merge",
    "/api/projects/{project_id}/language-model/score",
    "/api/projects/{project_id}/translate",
    "/api/projects/{project_id}/settings/profile/preview",
    "/projects/{project_id}/settings/profile/preview",
    "/projects/{project_id}/translate",
    "/projects/{project_id}/translate/language-model",
}
"""Routes that change nothing, and are POSTs only because of their request body."""

RESTORE_PATHS = {"/projects/{project_id}/restore", "/api/projects/{project_id}/restore"}
"""The project is deleted, so the service looks up the role."""

VIEWER_WRITE_PATTERN = re.compile(r"/(translate|translation)/files$|/jobs/{job_id}/(cancel|dismiss)$")
MANAGER_WRITE_PATTERN = re.compile(
    r"{project_id}($|/(team|members|invitations|batches|publishing|settings|alignment/settings|data|add|uploads|imports"
    r"|activity)\b)|/swap|{gold_file_id}"
)

FILE_CONTENT = b"whare\thouse\t0-0\n"

ID_COLUMNS = {
    "pair_id": "pairs.id",
    "import_id": "imports.id",
    "upload_id": "uploads.id",
    "job_id": "jobs.id",
    "step_id": "changesets.id",
    "changeset_id": "changesets.id",
    "batch_id": "batches.id",
    "invitation_id": "invitations.id",
    "user_id": "members.user_id",
    "change_id": "lexicon_changes.id",
    "dictionary_id": "dictionaries.change_id",
    "entry_id": "entry_versions.entry_id",
    "gold_file_id": "gold_files.id",
    "comparison_id": "comparisons.id",
    "ban_id": "banned_phrases.id",
    "text_id": "one_language_texts.id",
}
"""The column that each id in a project's URLs comes from. A new one must be added here."""


class Route(NamedTuple):
    method: str
    path: str
    context: object

    def __str__(self):
        return f"{self.method} {self.path}"

    @property
    def ids(self):
        return [name for name in re.findall(r"{(\w+_id)}", self.path) if name != "project_id"]

    @property
    def actions(self):
        return {call.action for call in _list_dependencies(self.context.dependant) if isinstance(call, PermissionCheck)}

    @property
    def has_command(self):
        return claim_idempotency_key in _list_dependencies(self.context.dependant)

    @property
    def is_write(self):
        return self.method != "GET" and self.path not in READ_ONLY_POST_PATHS

    def send_request(self, browser, **ids):
        """Send the minimal valid request, so that only a permission check can reject it."""
        dependant, body = self.context.dependant, self.context.body_field
        request = {"params": _build_example_fields(_list_fields(dependant, "query_params"))}
        if body and isinstance(body.field_info, params.Form):
            fields = _build_example_fields(_list_fields(dependant, "body_params"))
            request["files"] = {
                name: ("a.tsv", FILE_CONTENT)
                for name, value in fields.items()
                if value in (FILE_CONTENT, [FILE_CONTENT])
            }
            request["data"] = {name: value for name, value in fields.items() if name not in request["files"]}
        elif body:
            request["json"] = _build_example_fields([body], flatten_model=False).get(body.alias, {})
        example_path_values = _build_example_fields(dependant.path_params)
        path = re.sub(r"{(\w+)}", lambda name: str(ids.get(name[1], example_path_values.get(name[1], 1))), self.path)
        return browser.request(self.method, path, **request, follow_redirects=self.method == "GET")


def _list_dependencies(dependant):
    return [call for child in dependant.dependencies for call in (child.call, *_list_dependencies(child))]


def _list_fields(dependant, kind):
    """Include the fields that the route's dependencies declare."""
    return getattr(dependant, kind) + [field for child in dependant.dependencies for field in _list_fields(child, kind)]


def _build_example_fields(fields, flatten_model=True):
    model = create_model("Fields", **{field.alias: (field.field_info.annotation, field.field_info) for field in fields})
    schema = model.model_json_schema()
    example = _build_example(schema, schema.get("$defs", {}))
    models = [value for value in example.values() if isinstance(value, dict)]
    return models[0] if flatten_model and models else example


def _build_example(schema, definitions):
    if "$ref" in schema:
        return _build_example(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return _build_example(choices[0], definitions)
    if "enum" in schema or "const" in schema:
        return schema.get("const") or schema["enum"][0]
    if schema.get("type") == "object":
        names = [name for name in schema.get("properties", {}) if name in (*schema.get("required", []), "files")]
        return {name: _build_example(schema["properties"][name], definitions) for name in names}
    if schema.get("type") == "array":
        return [_build_example(item, definitions) for item in schema.get("prefixItems") or [schema["items"]]]
    if schema.get("format") == "binary" or "contentMediaType" in schema:
        return FILE_CONTENT
    if schema.get("format") == "date-time":
        return "2020-01-01T00:00:00"
    return {"integer": 1, "number": 1, "boolean": True}.get(schema.get("type"), "whare")


@pytest.fixture
def routes(application):
    contexts = list(iter_route_contexts(application.routes))
    assert [context.path for context in contexts if not context.methods] == ["/static"]
    all_routes = [
        Route(method, context.path_format, context)
        for context in contexts
        for method in sorted((context.methods or set()) - {"HEAD"})
    ]
    assert len(all_routes) > 100
    return all_routes


@pytest.fixture
def project_routes(routes):
    return [route for route in routes if "{project_id}" in route.path]


def select_example_ids(store, project_id):
    with store.read() as session:
        columns = {
            name: Base.metadata.tables[path.split(".")[0]].c[path.split(".")[1]] for name, path in ID_COLUMNS.items()
        }
        ids = {
            name: session.scalar(select(column).where(build_project_filter(column.table, project_id)))
            for name, column in columns.items()
        }
    assert all(ids.values()), f"the fixture lacks a kind of row: {ids}"
    return ids | {"project_id": project_id}


def dump_project_rows(store, project_id):
    projects = Base.metadata.tables["projects"]
    with store.read() as session:
        rows = {
            table.name: session.execute(select(table).where(build_project_filter(table, project_id))).all()
            for table in list_project_tables()
        }
        return rows | {"projects": session.execute(select(projects).where(projects.c.id == project_id)).all()}


def find_unexpected_statuses(responses, *statuses):
    return {str(route): response.status_code for route, response in responses if response.status_code not in statuses}


def test_private_routes_require_authentication(routes, make_anonymous_client):
    browser, private_routes = make_anonymous_client(), [route for route in routes if route.path not in PUBLIC_PATHS]
    responses = [(route, browser.request(route.method, re.sub(r"{\w+}", "1", route.path))) for route in private_routes]
    assert find_unexpected_statuses(responses, 401) == {}
    assert all("default-src 'self'" in response.headers["content-security-policy"] for _, response in responses)


def test_unscoped_routes_take_no_project_scoped_id(routes):
    unscoped_paths = {route.path for route in routes if "{project_id}" not in route.path and route.ids}
    assert unscoped_paths == {"/account/tokens/{token_id}", "/account/people/{user_id}", "/api/archives/{job_id}"}


def test_routes_enforce_roles_and_project_isolation(
    project_routes, project_id, client, make_user_client, non_member, store
):
    viewer = make_user_client("Viewer", project_id, "viewer")
    ids, own_ids, before = (
        select_example_ids(store, project_id),
        select_example_ids(store, 2),
        dump_project_rows(store, project_id),
    )
    assert {name for route in project_routes for name in route.ids} <= set(ID_COLUMNS)

    non_member_responses = [(route, route.send_request(non_member, **ids)) for route in project_routes]
    assert find_unexpected_statuses(non_member_responses, 404) == {}

    foreign_id_responses = [
        (route, route.send_request(non_member, **own_ids | {name: ids[name]}))
        for route in project_routes
        for name in route.ids
    ]
    assert find_unexpected_statuses(foreign_id_responses, 404) == {}

    writes = [route for route in project_routes if route.is_write and not VIEWER_WRITE_PATTERN.search(route.path)]
    viewer_responses = [(route, route.send_request(viewer, **ids)) for route in writes]
    restore_responses = [(route, response) for route, response in viewer_responses if route.path in RESTORE_PATHS]
    assert find_unexpected_statuses(restore_responses, 404) == {}
    assert find_unexpected_statuses([item for item in viewer_responses if item not in restore_responses], 403) == {}

    reads = [route for route in project_routes if not route.is_write]
    assert (
        find_unexpected_statuses([(route, route.send_request(viewer, **ids)) for route in reads], *range(200, 500))
        == {}
    )
    assert dump_project_rows(store, project_id) == before

    assert (
        find_unexpected_statuses(
            [(route, route.send_request(client, **ids)) for route in reads], *range(200, 401), 404, 409
        )
        == {}
    )


def test_every_project_route_declares_one_action(project_routes):
    assert {route.path for route in project_routes if len(route.actions) != 1} == RESTORE_PATHS


def test_every_write_route_has_a_command(routes):
    assert [str(route) for route in routes if route.is_write and not route.has_command] == []


def test_write_routes_declare_the_expected_roles(project_routes):
    actual_roles, expected_roles = {}, {}
    for route in project_routes:
        if route.is_write and route.path not in RESTORE_PATHS:
            actual_roles[str(route)] = next(role for role in ROLES if is_permitted(role, *route.actions))
            patterns = {"viewer": VIEWER_WRITE_PATTERN, "manager": MANAGER_WRITE_PATTERN}
            matching_roles = (role for role, pattern in patterns.items() if pattern.search(route.path))
            expected_roles[str(route)] = next(matching_roles, "annotator")
    assert actual_roles == expected_roles


def test_web_package_opens_no_transaction():
    method_names = {"write", "write_batch", "open_transaction", "open_transaction_with_file"}
    assert [
        f"{path.name}:{node.context_expr.lineno}"
        for path in Path(lexloom.web.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.withitem)
        and isinstance(node.context_expr, ast.Call)
        and getattr(node.context_expr.func, "attr", None) in method_names
    ] == []


@pytest.mark.parametrize("role", ROLES)
def test_routes_follow_the_matrix_and_write_only_through_commands(
    project_routes, project_id, make_user_client, store, monkeypatch, role
):
    member, ids = make_user_client("Member", project_id, role), select_example_ids(store, project_id)
    transaction_openers = set()

    def reject_transaction():
        transaction_openers.add(traceback.extract_stack()[-2].name)
        raise ConflictError("This test permits no write.")

    monkeypatch.setattr(store, "write", reject_transaction)
    unexpected_statuses = {}
    for route in project_routes:
        if route.path in RESTORE_PATHS:
            continue
        status_code, (action,) = route.send_request(member, **ids).status_code, route.actions
        if (action, status_code) == ("undo_own_changes", 403):  # `ids` can name another person's changes.
            action = "undo_others_changes"
        if (status_code == 403) == is_permitted(role, action):
            unexpected_statuses[str(route)] = status_code
    assert unexpected_statuses == {}
    assert transaction_openers == {"open_idempotent_transaction"}


@pytest.mark.parametrize("role", ["viewer", "annotator"])
def test_pages_offer_only_permitted_actions(project_routes, project_id, make_user_client, store, role):
    member, ids = make_user_client("Member", project_id, role), select_example_ids(store, project_id)
    forbidden_routes = [
        route for route in project_routes if not all(is_permitted(role, action) for action in route.actions)
    ]
    forbidden_offers = set()
    for page_route in project_routes:
        if page_route.method != "GET" or page_route.path.startswith("/api/"):
            continue
        response = page_route.send_request(member, **ids)
        if not response.text.strip() or "html" not in response.headers["content-type"]:
            continue
        document = html.fromstring(response.text)
        for attribute, method in {"href": "GET", "hx-get": "GET", "hx-post": "POST", "hx-delete": "DELETE"}.items():
            for url in document.xpath(f"//@{attribute}"):
                forbidden_offers |= {
                    f"{page_route.path}: {route}"
                    for route in forbidden_routes
                    if route.method == method and route.context.path_regex.match(url.partition("?")[0])
                }
    assert forbidden_offers == set()
