"""Puts the app on a socket."""

import socket
from collections.abc import Collection
from ipaddress import ip_address

import uvicorn

from fsrl_plugins.errors import InputError
from fsrl_plugins.predictors import FramePredictor
from fsrl_plugins.server import Limits
from fsrl_plugins.server.app import create_app


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server((address[0], port), family=family)
    except (OSError, OverflowError, UnicodeError) as error:
        raise InputError(f"cannot listen here: {error}", f"{host}:{port}") from None
    # Connections inherit this. Without it, a body would wait 40 ms behind its own headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def create_server(
    predictor: FramePredictor, limits: Limits, hosts: Collection[str] | None
) -> uvicorn.Server:
    # The first parse prepares the weights, which no client should wait for.
    list(predictor.stream(["Mara sold the boat."]))
    config = uvicorn.Config(
        create_app(predictor, limits, hosts),
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
    )
    return uvicorn.Server(config)
