"""The mounted FastAPI app. Streamlit checks neither origin nor size for mounted routes, so this does."""

from pathlib import Path
from urllib.parse import urlsplit

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from annotations.storage.workspace import StorageError
from core.errors import CorefdeskError, NotAllowedError
from webapp.api import projects, sign_in, v1

LARGEST_REQUEST_BYTES = 16 * 2**20
LARGEST_IMPORT_BYTES = 2**30


def _error(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": message}, status)


def _refusal(path: str, headers: Headers) -> JSONResponse | None:
    """A page of another site can neither hide its origin nor send JSON without asking first. Nor has it a token."""
    if path.startswith("/v1/"):
        return _size_refusal(headers, LARGEST_IMPORT_BYTES if path.endswith("/imports") else LARGEST_REQUEST_BYTES)
    origin = headers.get("origin")
    if origin is not None and urlsplit(origin).netloc not in (headers.get("host"), headers.get("x-forwarded-host")):
        return _error(403, "This request came from another site. A proxy must pass the Host header on.")
    if not headers.get("content-type", "").startswith("application/json"):
        return _error(415, "Send JSON.")
    return _size_refusal(headers, LARGEST_REQUEST_BYTES)


def _size_refusal(headers: Headers, limit: int) -> JSONResponse | None:
    length = headers.get("content-length", "0")
    if "transfer-encoding" in headers or not length.isdigit():
        return _error(411, "Say how long the request is, in Content-Length.")
    if int(length) > limit:
        return _error(413, f"The request is larger than {limit // 2**20:,} MB.")
    return None


class _Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_uncached(message: Message) -> None:
            if message["type"] == "http.response.start":  # Scripts must change with an upgrade.
                MutableHeaders(scope=message)["cache-control"] = "private, no-cache"
            await send(message)

        path = scope.get("path", "").removeprefix(scope.get("root_path", ""))
        changes = scope["type"] == "http" and scope["method"] not in ("GET", "HEAD")
        refusal = _refusal(path, Headers(scope=scope)) if changes else None
        await (refusal or self._app)(scope, receive, send_uncached)


# FastAPI's own documentation pages would fetch their scripts from other hosts.
api = FastAPI(title="Corefdesk", version="1", openapi_url="/v1/openapi.json", docs_url=None, redoc_url=None)
api.add_middleware(_Guard)
api.include_router(sign_in.router, include_in_schema=False)
api.include_router(projects.router, include_in_schema=False)
api.include_router(v1.router)
api.mount("/static", StaticFiles(directory=Path(__file__).parent.parent / "components" / "static"))


@api.exception_handler(CorefdeskError)
def _expected(_request: Request, error: CorefdeskError) -> JSONResponse:
    status = 403 if isinstance(error, NotAllowedError) else 503 if isinstance(error, StorageError) else 400
    return _error(status, str(error))


@api.exception_handler(HTTPException)
def _refused(_request: Request, error: HTTPException) -> JSONResponse:
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)


@api.exception_handler(RequestValidationError)
def _malformed(_request: Request, error: RequestValidationError) -> JSONResponse:
    problem = error.errors()[0]
    return _error(422, f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}.")
