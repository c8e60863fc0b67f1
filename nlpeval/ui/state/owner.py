"""Distinguishes the owner, who started the server, from visitors.

As in Jupyter, the server prints a link with a secret token. Opening it sets a cookie and redirects
to an address without the token, so no page and no shared link holds it. Every other browser gets a
random visitor id in a second cookie.
"""

import hashlib
import re
import secrets
import threading
import webbrowser
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from nlpeval.store.analyses import Store
from nlpeval.store.database import StoreError
from nlpeval.store.home import home_folder, owner_token
from nlpeval.store.opened import opened
from nlpeval.store.saved.analysis import Analysis
from nlpeval.tasks.registry import TASKS
from nlpeval.ui.state.session import session

_VISITOR_COOKIE = "nlpeval_owner"  # Browsers already have it under this name.
_VISITOR_ID = re.compile(r"[0-9a-f]{32}")
_YEAR = 365 * 24 * 3600
# Other accounts can read a browser's command line, so the token that is put there works only once.
_single_use_tokens: set[str] = set()


def is_owner() -> bool:
    """Return whether this session's browser has opened the owner's link."""
    return _is_owner_token(st.context.cookies.get(owner_cookie(), ""))


def store() -> Store:
    """Return the store, opened with the rights of this session's user."""
    if is_owner():
        return Store(TASKS)
    return Store(TASKS, visitor=_visitor_id(st.context.cookies) or session().id)


def command_line_analysis() -> Analysis | None:
    """Return the analysis that the server was started on, but only to the owner."""
    return opened() if is_owner() else None


def owner_cookie() -> str:
    """Return the name of the owner's cookie.

    Browsers share cookies between a host's ports, so the name differs for each store.
    """
    return f"nlpeval_token_{hashlib.sha256(owner_token(home_folder()).encode()).hexdigest()[:8]}"


def _is_owner_token(token: str) -> bool:
    return token.isascii() and secrets.compare_digest(token, owner_token(home_folder()))


def _visitor_id(cookies: Mapping[str, str]) -> str | None:
    visitor = cookies.get(_VISITOR_COOKIE, "")
    return visitor if _VISITOR_ID.fullmatch(visitor) else None


class IdentityCookies(BaseHTTPMiddleware):
    """Exchange a token in the address for the owner's cookie, and renew the visitor's cookie."""

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        """Handle one HTTP request."""
        if "token" in request.query_params:
            return await run_in_threadpool(_sign_in, request)
        response = await call_next(request)
        if "text/html" in request.headers.get("accept", ""):
            visitor = _visitor_id(request.cookies) or secrets.token_hex(16)
            response.set_cookie(_VISITOR_COOKIE, visitor, max_age=_YEAR, httponly=True)
        return response


def _sign_in(request: Request) -> Response:
    token, url = request.query_params["token"], request.url.remove_query_params("token")
    # The redirect is relative, since a proxy may serve the app under another host and path.
    page = url.path.rpartition("/")[2]
    response = RedirectResponse(f"./{page}?{url.query}".removesuffix("?"))
    if _is_owner_token(token) or token in _single_use_tokens:
        _single_use_tokens.discard(token)
        secret = owner_token(home_folder())
        response.set_cookie(owner_cookie(), secret, max_age=_YEAR, httponly=True)
        if visitor := _visitor_id(request.cookies):
            with suppress(StoreError):  # Home reports it, and the next sign-in tries again.
                Store(TASKS).adopt(visitor)
    return response


@asynccontextmanager
async def announce_link(_app: object) -> AsyncIterator[None]:
    """Print the owner's link when the server starts, and open it unless the server is headless."""
    url = _server_url()
    print(
        f"\n  Open nlpeval with this link:\n\n  {url}?token={owner_token(home_folder())}\n\n"
        "  Keep the token private: it gives access to all your stored analyses.\n",
        flush=True,
    )
    if not st.get_option("server.headless"):
        _single_use_tokens.add(token := secrets.token_hex(24))
        threading.Thread(target=webbrowser.open, args=[f"{url}?token={token}"], daemon=True).start()
    yield


def _server_url() -> str:
    host = st.get_option("server.address")
    if host in (None, "", "0.0.0.0", "::"):
        host = "localhost"
    elif ":" in host:
        host = f"[{host}]"
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    path = st.get_option("server.baseUrlPath").strip("/")
    return f"{scheme}://{host}:{st.get_option('server.port')}/{path}".removesuffix("/") + "/"
