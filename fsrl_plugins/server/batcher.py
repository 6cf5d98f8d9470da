"""Parses the records of concurrent requests together."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from math import ceil
from typing import NamedTuple, Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.records import Record
from fsrl_plugins.predictors import FramePredictor, Parse
from fsrl_plugins.predictors.lanes import LANES, lane_pool, usable_threads

# About 60 sentences, which is as long as a lane keeps other requests waiting.
BATCH_CHARACTERS = 8000
# How long a free lane waits for each next request of a batch that it expects to grow.
_PAUSE_SECONDS = 0.002

Render = Callable[[Parse], bytes]


class BadRecord(InputError):
    def __init__(self, cause: str, index: int) -> None:
        super().__init__(cause)
        self.index = index


class _Request:
    def __init__(self, records: Sequence[Record], render: Render) -> None:
        self.records, self.render = records, render
        # Records of like size pad each other least. The smallest is last, and goes first.
        self.unsent = sorted(((len(repr(one)), i) for i, one in enumerate(records)), reverse=True)
        self.results: dict[int, bytes] = {}
        self.answer: asyncio.Future[list[bytes]] = asyncio.get_running_loop().create_future()

    def receive(self, index: int, result: bytes | Exception) -> None:
        if self.answer.done():
            return
        if isinstance(result, InputError):
            self.answer.set_exception(BadRecord(str(result), index))
        elif isinstance(result, Exception):
            self.answer.set_exception(result)
        else:
            self.results[index] = result
            if len(self.results) == len(self.records):
                self.answer.set_result([own for _, own in sorted(self.results.items())])


class _Item(NamedTuple):
    request: _Request
    position: int


class Batcher:
    """
    Requests take turns, a record at a time, to fill a batch for the next free lane. A record too
    long for a batch runs alone, and only one at a time, so that a lane is left for the rest.
    All but `_parse` runs on the event loop.
    """

    def __init__(self, predictor: FramePredictor) -> None:
        self._predictor = predictor
        self._lanes = lane_pool(usable_threads())
        self._short: deque[_Request] = deque()
        self._long: deque[_Request] = deque()
        self._free_lanes, self._long_is_running = LANES, False
        self._unanswered, self._expected = 0, 1
        self._pause: Optional[asyncio.TimerHandle] = None

    def submit(self, records: Sequence[Record], render: Render) -> asyncio.Future[list[bytes]]:
        """Each record's rendered parse, or `BadRecord`. Cancelling drops what has not begun."""
        request = _Request(records, render)
        self._unanswered += 1
        request.answer.add_done_callback(partial(self._forget, request))
        if not records:
            request.answer.set_result([])
        self._queue(request)
        self._dispatch()
        return request.answer

    def close(self) -> None:
        self._lanes.shutdown()

    def _queue(self, request: _Request) -> None:
        if request.unsent:
            size, _ = request.unsent[-1]
            (self._long if size > BATCH_CHARACTERS else self._short).append(request)

    def _forget(self, request: _Request, _: object) -> None:
        self._unanswered -= 1
        for queue in (self._short, self._long) if request.unsent else ():
            if request in queue:
                queue.remove(request)

    def _dispatch(self, has_paused: bool = False) -> None:
        if self._pause is not None:
            self._pause.cancel()
        if self._free_lanes and self._long and not self._long_is_running:
            self._long_is_running = True
            self._start([self._take(self._long)], is_long=True)
        while self._free_lanes and self._short:
            if len(self._short) < self._expected and not has_paused:
                loop = asyncio.get_running_loop()
                self._pause = loop.call_later(_PAUSE_SECONDS, self._dispatch, True)
                return
            self._start(self._next_batch(), is_long=False)

    def _next_batch(self) -> list[_Item]:
        batch, characters = [], 0
        while self._short and characters < BATCH_CHARACTERS:
            characters += self._short[0].unsent[-1][0]
            batch.append(self._take(self._short))
        return batch

    def _take(self, queue: deque[_Request]) -> _Item:
        request = queue.popleft()
        _, index = request.unsent.pop()
        self._queue(request)
        return _Item(request, index)

    def _start(self, batch: list[_Item], is_long: bool) -> None:
        self._free_lanes -= 1
        running = asyncio.get_running_loop().run_in_executor(self._lanes, self._parse, batch)
        running.add_done_callback(partial(self._finish, batch, is_long))

    def _finish(self, batch: list[_Item], is_long: bool, running: asyncio.Future) -> None:
        self._free_lanes += 1
        if is_long:
            self._long_is_running = False
        # The clients that are answered now tend to ask again at once, and are worth waiting for.
        self._expected = max(ceil(self._unanswered / LANES), 1)
        for (request, index), result in zip(batch, running.result(), strict=True):
            request.receive(index, result)
        # After `_forget`, so that the rest of a request that has just failed is not begun.
        asyncio.get_running_loop().call_soon(self._dispatch)

    def _parse(self, batch: list[_Item]) -> list[bytes | Exception]:
        try:
            parses = self._predictor.stream([request.records[index] for request, index in batch])
            return [
                parse if isinstance(parse, InputError) else request.render(parse)
                for parse, (request, _) in zip(parses, batch, strict=True)
            ]
        except Exception as error:
            # A record that breaks the model must cost only its own request.
            return [error] if len(batch) == 1 else [self._parse([item])[0] for item in batch]
