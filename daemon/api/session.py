"""The page's login. The guard has checked the token before these routes run."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from daemon.api.access import cookie_name

COOKIE_LIFE = 365 * 24 * 3600  # seconds

router = APIRouter(tags=["Login"])


def _with_cookie(request: Request, response: Response) -> Response:
    value, secure = request.app.state.doorkeeper.new_cookie(request), request.scope["scheme"] == "https"
    response.set_cookie(cookie_name(request), value, COOKIE_LIFE, secure=secure, httponly=True, samesite="strict")
    return response


@router.get("/login", status_code=303, response_class=Response)
async def login_link(request: Request, token: str | None = None) -> Response:
    """The login link: sets the cookie and goes on to the page, which takes the token out of the address bar."""
    return _with_cookie(request, RedirectResponse("./", 303))


@router.post("/api/login", status_code=204)
async def log_in(request: Request) -> Response:
    """Exchange the bearer token for the cookie."""
    return _with_cookie(request, Response(status_code=204))


@router.post("/api/logout", status_code=204)
async def log_out(request: Request, response: Response) -> None:
    """Log this browser out, in all its windows, and end their event streams."""
    request.app.state.doorkeeper.log_out(request)
    response.delete_cookie(cookie_name(request), httponly=True, samesite="strict")
