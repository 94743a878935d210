"""The health check for a proxy or monitor. It requires no authentication and exposes no data."""

from fastapi import APIRouter
from sqlalchemy import select

from lexloom.storage.tables.accounts import User
from lexloom.web.dependencies import ReadSession

router = APIRouter()


@router.get("/health")
def check_health(session: ReadSession) -> dict[str, str]:
    session.scalar(select(User.id).limit(1))
    return {"status": "ok"}
