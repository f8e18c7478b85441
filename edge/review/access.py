"""Who may see the page: this machine's own browser, or whoever has the token. No other website."""

import ipaddress
import re
import secrets
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from edge.errors import UserError
from edge.storage import state_folder, write_whole

YEAR_S = 365 * 24 * 3600
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def token_path() -> Path:
    return state_folder() / "web-token"


def _token() -> str:
    path = token_path()
    if not path.exists() or not path.read_text().strip():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, f"{secrets.token_urlsafe(18)}\n".encode(), 0o600)
    return path.read_text().strip()


@dataclass(frozen=True)
class Site:
    host: str
    port: int
    token: str | None

    @classmethod
    def parse(cls, setting: int | str) -> "Site":
        host, _, port = str(setting).rpartition(":")
        host = host.strip("[]") or "127.0.0.1"
        if int(port) > 65535:
            raise UserError(f"--web: there is no port {port}. Give one up to 65535.")
        return cls(host, int(port), None if is_loopback(host) else _token())

    @property
    def address(self) -> str:
        everywhere = self.host in ("0.0.0.0", "::")
        host = f"{socket.gethostname().split('.')[0]}.local" if everywhere else self.host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}/"

    @property
    def link(self) -> str:
        return f"{self.address}?token={self.token}" if self.token else self.address


def guard(site: Site) -> Any:
    """aiohttp's middleware."""
    from aiohttp import web

    cookie = f"courtside{site.port}"

    def is_token(given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), (site.token or "").encode())

    @web.middleware
    async def check(
        request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        headers, opening = request.headers, request.path == "/" and request.method == "GET"
        own = f"{request.scheme}://{request.host}"
        foreign = headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")
        if headers.get("Origin", own) != own or (foreign and not opening):
            raise web.HTTPForbidden(text="Other websites cannot use this page.")
        if site.token is None:
            # A website can point its own name at 127.0.0.1, but cannot change the name it asks for.
            if not is_loopback(re.sub(r":\d+$", "", request.host).strip("[]")):
                raise web.HTTPForbidden(text=f"Open {site.address} instead.")
        elif is_token(request.query.get("token", "")):
            if opening:  # the token moves to a cookie, and out of the address bar
                moved = web.Response(status=303, headers={"Location": "/"})
                moved.set_cookie(cookie, site.token, max_age=YEAR_S, httponly=True, samesite="Lax")
                return moved
        elif not is_token(request.cookies.get(cookie, "")):
            raise web.HTTPUnauthorized(
                text="This page needs its token. Scan the QR code that `courtside page` shows."
            )
        if request.method == "POST" and request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="Send JSON.")  # which no form can
        return await handler(request)

    return check
