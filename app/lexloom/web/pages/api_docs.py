"""The API's reference page."""

from fastapi import APIRouter, Request, Response

from lexloom.web.rendering import render_template
from lexloom.web.route_support.api_reference import collect_referenced_schemas, group_operations_by_tag

router = APIRouter()


@router.get("/docs")
def show_api_reference(request: Request) -> Response:
    document = request.app.openapi()
    operations_by_tag = group_operations_by_tag(document)
    return render_template(
        request,
        "api_docs.html",
        operations_by_tag=operations_by_tag,
        schemas=collect_referenced_schemas(document, operations_by_tag),
    )
