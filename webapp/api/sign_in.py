"""The routes that set or clear the sign-in cookie."""

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from annotations.people import accounts, members, new_passwords, sign_in
from annotations.people.rights import Person
from core.errors import InputError, NotAllowedError
from webapp import server

router = APIRouter()


class _Form(BaseModel):
    name: str = Field("", max_length=1000)
    password: str = Field("", max_length=1000)
    repeated: str | None = Field(None, max_length=1000)
    current: str = Field("", max_length=1000)
    token: str = Field("", max_length=1000)

    @property
    def new_password(self) -> str:
        if self.repeated not in (None, self.password):
            raise InputError("The two passwords differ. Type them again.")
        return self.password


def require_visitor(request: Request) -> Person:
    person = server.visitor(request.headers, request.cookies)
    if person is None:
        raise NotAllowedError("You are signed out. Reload the page and sign in.")
    return person


def _signed_in(request: Request, token: str) -> JSONResponse:
    response = JSONResponse({})
    is_https = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(server.COOKIE, token, sign_in.SIGN_IN_SECONDS, httponly=True, secure=is_https, samesite="lax")
    return response


@router.post("/name")
def choose_name(request: Request, form: _Form) -> JSONResponse:
    return _signed_in(request, sign_in.choose_name(require_visitor(request), form.name))


@router.post("/sign-in")
def with_password(request: Request, form: _Form) -> JSONResponse:
    return _signed_in(request, sign_in.sign_in(server.workspace(), form.name, form.password))


@router.post("/sign-in/token")
def with_token(request: Request, form: _Form) -> JSONResponse:
    """The last step of an OIDC sign-in, which the page has checked but for which it cannot set a cookie."""
    return _signed_in(request, sign_in.renew_token(server.workspace(), form.token))


@router.post("/first-admin")
def first_admin(request: Request, form: _Form) -> JSONResponse:
    accounts.add_account(require_visitor(request), form.name, form.new_password, admin=True)
    return with_password(request, form)


@router.post("/join")
def join(request: Request, form: _Form) -> JSONResponse:
    token = members.accept_as_newcomer(server.workspace(), form.token, form.name, form.new_password)
    return _signed_in(request, token)


@router.post("/password")
def change_password(request: Request, form: _Form) -> JSONResponse:
    return _signed_in(request, new_passwords.change_password(require_visitor(request), form.current, form.new_password))


@router.post("/reset")
def reset_password(request: Request, form: _Form) -> JSONResponse:
    return _signed_in(request, new_passwords.use_reset(server.workspace(), form.token, form.new_password))


@router.post("/sign-out")
def sign_out(request: Request) -> JSONResponse:
    sign_in.sign_out(server.workspace(), request.cookies.get(server.COOKIE, ""))
    response = JSONResponse({})
    response.delete_cookie(server.COOKIE)
    return response
