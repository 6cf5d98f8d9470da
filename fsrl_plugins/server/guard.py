"""Keeps the pages of other sites from using the server through a visitor's browser."""

from collections.abc import Collection
from ipaddress import ip_address
from typing import Optional
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Receive, Scope, Send

from fsrl_plugins.server.responses import refusal


class SameOrigin:
    """
    A browser names the sending page in `Origin`, for a form too. A site that points its own name
    at this address passes that check, and is caught by `Host`. `hosts` of `None` allows any name.
    """

    def __init__(self, app: ASGIApp, hosts: Optional[Collection[str]]) -> None:
        self._app = app
        self._hosts = None if hosts is None else {"localhost", *map(str.lower, hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        cause = self._objection(dict(scope["headers"])) if scope["type"] == "http" else None
        await (self._app if cause is None else refusal(403, cause))(scope, receive, send)

    def _objection(self, headers: dict[bytes, bytes]) -> Optional[str]:
        host = headers.get(b"host", b"").lower()
        if self._hosts is not None and not _is_one_of(host.decode("latin-1"), self._hosts):
            return "the Host header is not a name of this server; --allow-host adds one"
        if headers.get(b"origin") not in (None, b"http://" + host, b"https://" + host):
            return "requests from the pages of another origin are not allowed"
        return None


def _is_one_of(host: str, names: Collection[str]) -> bool:
    """Any address passes, since only a name can be pointed elsewhere."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name in names or bool(ip_address(name))
    except ValueError:
        return False
