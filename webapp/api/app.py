"""The mounted FastAPI app. Streamlit checks neither origin nor size for mounted routes, so this does."""

from pathlib import Path
from urllib.parse import urlsplit

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from annotations.storage.workspace import StorageError
from core.errors import CorefdeskError, NotAllowedError
from webapp.api import projects, sign_in

LARGEST_REQUEST_BYTES = 16 * 2**20


def _error(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": message}, status)


def _refusal(headers: Headers) -> JSONResponse | None:
    """A page of another site can neither hide its origin nor send JSON without asking first."""
    origin = headers.get("origin")
    if origin is not None and urlsplit(origin).netloc not in (headers.get("host"), headers.get("x-forwarded-host")):
        return _error(403, "This request came from another site. A proxy must pass the Host header on.")
    if not headers.get("content-type", "").startswith("application/json"):
        return _error(415, "Send JSON.")
    if not headers.get("content-length", "").isdigit():
        return _error(411, "Say how long the request is.")
    if int(headers["content-length"]) > LARGEST_REQUEST_BYTES:
        return _error(413, f"The request is larger than {LARGEST_REQUEST_BYTES // 2**20} MB.")
    return None


class _Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_uncached(message: Message) -> None:
            if message["type"] == "http.response.start":  # Scripts must change with an upgrade.
                MutableHeaders(scope=message)["cache-control"] = "private, no-cache"
            await send(message)

        changes = scope["type"] == "http" and scope["method"] not in ("GET", "HEAD")
        refusal = _refusal(Headers(scope=scope)) if changes else None
        await (refusal or self._app)(scope, receive, send_uncached)


api = FastAPI(openapi_url=None)
api.add_middleware(_Guard)
api.include_router(sign_in.router)
api.include_router(projects.router)
api.mount("/static", StaticFiles(directory=Path(__file__).parent.parent / "components" / "static"))


@api.exception_handler(CorefdeskError)
def _expected(_request: Request, error: CorefdeskError) -> JSONResponse:
    status = 403 if isinstance(error, NotAllowedError) else 503 if isinstance(error, StorageError) else 400
    return _error(status, str(error))


@api.exception_handler(RequestValidationError)
def _malformed(_request: Request, error: RequestValidationError) -> JSONResponse:
    problem = error.errors()[0]
    return _error(422, f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}.")
