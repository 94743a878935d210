import re
import shlex

from lxml import html

from lexloom.web.route_support.api_reference import group_operations_by_tag


def test_page_lists_every_operation_and_referenced_schema(client, application):
    page = html.fromstring(client.get("/docs").text)
    expected_operations = {
        (method.upper(), path) for path, methods in application.openapi()["paths"].items() for method in methods
    }
    assert {tuple(summary.text_content().split()[:2]) for summary in page.xpath("//summary")} == expected_operations
    assert {link[1:] for link in page.xpath("//a/@href") if link.startswith("#")} <= set(page.xpath("//@id"))


def test_every_curl_example_passes_validation(client, application):
    for operations in group_operations_by_tag(application.openapi()).values():
        for operation in operations:
            arguments = shlex.split(operation.example.replace("\\\n", ""))
            options = list(zip(arguments[1:-1:2], arguments[2:-1:2], strict=True))
            project = client.post("/api/projects", json={"source_lang": "mi", "target_lang": "en"}).json()
            url = arguments[-1].replace("$LEXLOOM", "").replace("$PROJECT_ID", str(project["id"]))
            url = re.sub(r"\$\w+", "1", url.replace("$SIDE", "source"))
            form = dict(value.split("=") for option, value in options if option == "-F")
            files = {name: b"text" for name, value in form.items() if value == "@FILE"}
            response = client.request(
                dict(options).get("-X", "GET"),
                url,
                headers=dict(value.split(": ") for option, value in options if option == "-H" and "TOKEN" not in value),
                content=dict(options).get("-d"),
                data={name: value for name, value in form.items() if name not in files} or None,
                files=files or None,
            )
            assert response.status_code not in (405, 422), (operation.example, response.text)
