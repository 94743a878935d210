"""A short, seeded run of Schemathesis against the API. SCHEMATHESIS_EXAMPLES makes it longer."""

import os

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error

from tests.web.populated.test_route_permissions import select_example_ids

EXAMPLE_COUNT = int(os.environ.get("SCHEMATHESIS_EXAMPLES", 4))


def test_no_operation_returns_server_error(application, server_url, client, project_id, store):
    """Most calls get ids that exist, since random ones would stop at 404."""
    ids = select_example_ids(store, project_id)
    operations = [result.ok() for result in schemathesis.openapi.from_dict(application.openapi()).get_all_operations()]
    failures = {}

    def check_operation(operation):
        @settings(max_examples=EXAMPLE_COUNT, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]), st.integers(0, 9))
        def call_operation(case, decile):
            if decile < 9:
                case.path_parameters |= {name: ids[name] for name in case.path_parameters if name in ids}
            response = case.call(server_url, headers={"Authorization": client.headers["Authorization"]})
            case.validate_response(response, checks=[not_a_server_error])

        try:
            call_operation()
        except schemathesis.core.failures.FailureGroup as failure:
            failures[operation.label] = failure.message

    # DELETE operations run last, the project's last of all, so that the other operations find their rows.
    for operation in sorted(
        operations, key=lambda operation: (operation.method.upper() == "DELETE", -len(operation.path))
    ):
        check_operation(operation)
    assert failures == {}
