"""The routes, and the limits on what they accept."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Optional

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from fsrl_plugins.predictors import FramePredictor, Parse
from fsrl_plugins.server import Limits
from fsrl_plugins.server.batcher import BadRecord, Batcher, Render
from fsrl_plugins.server.guard import SameOrigin
from fsrl_plugins.server.openapi import OPENAPI
from fsrl_plugins.server.responses import JSON, as_json, refusal

_PAGE = Path(__file__).with_name("page")
_POLICY = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def create_app(
    predictor: FramePredictor, limits: Limits, hosts: Optional[Collection[str]] = ()
) -> Starlette:
    """`hosts` are the names that it answers to beside localhost, or `None` for any."""
    service = _Service(predictor, limits)
    routes = [
        Route("/predict", service.predict, methods=["POST"]),
        Route("/predict_batch", service.predict_batch, methods=["POST"]),
        Route("/show", service.show, methods=["POST"]),
        Route("/health", service.health),
        Route("/openapi.json", _fixed(as_json(OPENAPI), JSON)),
        Route("/", _fixed((_PAGE / "index.html").read_bytes(), "text/html")),
        Route("/page.js", _fixed((_PAGE / "page.js").read_bytes(), "text/javascript")),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(SameOrigin, hosts)],
        exception_handlers=dict.fromkeys(
            (HTTPException, BadRecord, ClientDisconnect, Exception), _explain
        ),
        lifespan=service.lifespan,
    )


class _Service:
    def __init__(self, predictor: FramePredictor, limits: Limits) -> None:
        self._batcher, self._limits = Batcher(predictor), limits
        self._accepted = 0

    @asynccontextmanager
    async def lifespan(self, _: Starlette) -> AsyncIterator[None]:
        yield
        self._batcher.close()

    async def predict(self, request: Request) -> Response:
        (parse,) = await self._parses(request, _one_record, as_json)
        return Response(parse, media_type=JSON)

    async def predict_batch(self, request: Request) -> Response:
        parses = await self._parses(request, _many_records, as_json)
        return Response(b"[%b]" % b",".join(parses), media_type=JSON)

    async def show(self, request: Request) -> Response:
        (html,) = await self._parses(request, _one_record, _as_html)
        return Response(html, headers=_POLICY, media_type="text/html")

    async def health(self, _: Request) -> Response:
        return Response(as_json({"status": "ok", "queue": self._accepted}), media_type=JSON)

    async def _parses(
        self, request: Request, records_in: Callable[[Any], list], render: Render
    ) -> list[bytes]:
        if self._accepted >= self._limits.queue:
            cause = f"the queue is full, at {self._limits.queue:,} requests; try again"
            raise HTTPException(503, cause, {"Retry-After": "1"})
        self._accepted += 1
        try:
            answer = self._batcher.submit(records_in(_decoded(await self._body(request))), render)
            return await _unless_hung_up(request, answer)
        except RecursionError:
            raise HTTPException(400, "the JSON is nested too deeply") from None
        finally:
            self._accepted -= 1

    async def _body(self, request: Request) -> bytearray:
        self._check_size(int(request.headers.get("content-length", 0)))
        body, seconds = bytearray(), self._limits.upload_seconds
        try:
            async with asyncio.timeout(seconds):
                async for chunk in request.stream():
                    body += chunk
                    self._check_size(len(body))
        except TimeoutError:
            cause = f"the body did not arrive within {seconds:g} seconds"
            raise HTTPException(408, cause, {"Connection": "close"}) from None
        return body

    def _check_size(self, size: int) -> None:
        if size > self._limits.body_bytes:
            cause = f"the body is over the limit of {self._limits.body_bytes:,} bytes"
            raise HTTPException(413, cause)


async def _unless_hung_up(request: Request, answer: asyncio.Future[list[bytes]]) -> list[bytes]:
    async def watch() -> None:
        # After the body, the only message is that the client has gone.
        await request.receive()
        if not answer.done():
            answer.set_exception(ClientDisconnect())

    watcher = asyncio.create_task(watch())
    try:
        return await answer
    finally:
        watcher.cancel()


def _decoded(body: bytearray) -> Any:
    try:
        return json.loads(body)
    except ValueError as error:
        raise HTTPException(400, f"the body is not JSON: {error}") from None


def _one_record(body: Any) -> list:
    if not isinstance(body, dict):
        cause = 'the body must be one object, as in {"text": "..."}; /predict_batch takes a list'
        raise HTTPException(422, cause)
    return [body]


def _many_records(body: Any) -> list:
    if not isinstance(body, list):
        raise HTTPException(422, "the body must be a list of objects; /predict takes one")
    for index, record in enumerate(body):
        if not isinstance(record, dict):
            raise BadRecord('a record must be an object, as in {"text": "..."}', index)
    return body


def _as_html(parse: Parse) -> bytes:
    return (parse._repr_html_() or "").encode()


def _fixed(content: bytes, media_type: str) -> Callable[[Request], Awaitable[Response]]:
    async def respond(_: Request) -> Response:
        return Response(content, headers=_POLICY, media_type=media_type)

    return respond


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, error.headers)
    if isinstance(error, BadRecord):
        return refusal(422, str(error), index=error.index)
    if isinstance(error, ClientDisconnect):
        return refusal(400, "the client hung up")
    # uvicorn logs the error, and then drops the connection.
    return refusal(500, "the parser failed; the server's log says why", {"Connection": "close"})
