"""A real server on loopback, in a thread of this process."""

import json
import os
import random
import shutil
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import jsonschema
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from fsrl_plugins import load
from fsrl_plugins.server import Limits
from fsrl_plugins.server.batcher import BATCH_CHARACTERS
from fsrl_plugins.server.listening import create_server, listen
from tests.support import allennlp

RECORD = {"id": 7, "text": "Mara sold the boat. Ivo ate the soup."}
HELD = {"id": "held", "text": "Lena sold a lamp."}


class Watched:
    """A predictor that notes its batches, waits at the id "held", and fails at "fatal"."""

    def __init__(self, predictor):
        self.predictor, self.batches, self.release = predictor, [], threading.Event()

    def stream(self, records):
        ids = [record.get("id") for record in records if isinstance(record, dict)]
        self.batches.append(ids)
        if "held" in ids:
            assert self.release.wait(60)
        if "fatal" in ids:
            raise RuntimeError("out of memory")
        return self.predictor.stream(records)

    def holds(self):
        return sum(batch.count("held") for batch in self.batches)


class Client:
    def __init__(self, port):
        self.port = port

    def send(self, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        body = json.dumps(body) if isinstance(body, dict | list) else body
        connection.request("GET" if body is None else "POST", path, body, headers)
        return connection

    def ask(self, path, body=None, **headers):
        return answer(self.send(path, body, **headers))

    def wait_for_queue(self, length):
        until(lambda: self.ask("/health")[1]["queue"] == length)

    def fill_lanes(self, model):
        connections = []
        for count in (1, 2):
            connections.append(self.send("/predict", HELD))
            until(lambda count=count: model.holds() == count)
        return connections


def answer(connection):
    with closing(connection):
        response = connection.getresponse()
        return response.status, json.loads(response.read())


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture(scope="module")
def predictor(frame_parser_archive):
    return load(frame_parser_archive)


@pytest.fixture
def model(predictor):
    return Watched(predictor)


@pytest.fixture
def start(model):
    def start_server(hosts=(), **limits):
        listener = stack.enter_context(listen("127.0.0.1", 0))
        server = create_server(model, Limits(**limits), hosts)
        thread = threading.Thread(target=server.run, args=([listener],))
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        stack.callback(model.release.set)
        client = Client(listener.getsockname()[1])
        thread.start()
        return client

    with ExitStack() as stack:
        yield start_server


def test_the_routes_give_the_predictors_parses_as_openapi_describes_them(start, predictor):
    client = start()
    records = [RECORD, {"tokens": ["Ivo", "ate", "\U0001f372"], "id": "\ud800"}, {"text": ""}]
    wanted = [predictor.parse(record) for record in records]
    assert client.ask("/predict", RECORD) == (200, wanted[0])
    assert client.ask("/predict", json.dumps(RECORD).encode("utf-8-sig")) == (200, wanted[0])
    assert client.ask("/predict_batch", records) == (200, wanted)
    assert client.ask("/predict_batch", []) == (200, [])
    assert client.ask("/health") == (200, {"status": "ok", "queue": 0})

    _, openapi = client.ask("/openapi.json")
    route = openapi["paths"]["/predict_batch"]["post"]
    for part, value in [
        (route["requestBody"], records + wanted),
        (route["responses"]["200"], wanted),
        (route["responses"]["422"], client.ask("/predict_batch", [{}])[1]),
    ]:
        schema = part["content"]["application/json"]["schema"]
        jsonschema.validate(value, schema | {"components": openapi["components"]})


def test_a_bad_request_is_refused_with_its_cause(start):
    client = start(body_bytes=5000)
    for path, body, status, cause in [
        ("/predict", b"text=Mara", 400, "not JSON"),
        ("/predict", b'{"text": "caf\xe9"}', 400, "can't decode byte 0xe9"),
        ("/predict", b"[" * 4999, 400, "JSON"),
        ("/predict", [RECORD], 422, "/predict_batch takes a list"),
        ("/predict", {"text": 5}, 422, "`text` must be a string"),
        ("/predict_batch", RECORD, 422, "must be a list"),
        ("/predict_batch", ["Mara"], 422, "must be an object"),
        ("/predict", {"text": "a" * 5000}, 413, "limit of 5,000 bytes"),
        ("/predict", iter([b" " * 3000] * 2), 413, "limit of 5,000 bytes"),
        ("/predict", None, 405, "Method Not Allowed"),
        ("/docs", None, 404, "Not Found"),
    ]:
        found, refusal = client.ask(path, body)
        assert (found, cause in refusal["error"]) == (status, True), refusal
    assert client.ask("/predict", b"", **{"Content-Length": str(10**12)})[0] == 413
    refusal = {"error": "needs `sentence`, `tokens` or `text`", "index": 1}
    assert client.ask("/predict_batch", [RECORD, {}]) == (422, refusal)
    client.wait_for_queue(0)


def test_a_stalled_upload_gives_up_its_place(start):
    client = start(upload_seconds=0.05)
    assert client.ask("/predict", b"{", **{"Content-Length": "9"})[0] == 408
    client.wait_for_queue(0)


def test_other_origins_and_names_are_refused(start):
    client = start(hosts=["Parser.example"])
    own = f"127.0.0.1:{client.port}"
    for host, origin, status in [
        (own, f"http://{own}", 200),
        ("localhost:9", "http://localhost:9", 200),
        ("[::1]:9", None, 200),
        ("parser.example", "https://parser.example", 200),
        (own, "http://other.example", 403),
        (own, "http://127.0.0.1:1", 403),
        (own, "null", 403),
        ("other.example", "http://other.example", 403),
        ("localhost.other.example", None, 403),
        ("[", None, 403),
    ]:
        headers = {"Host": host} | ({"Origin": origin} if origin else {})
        assert client.ask("/predict", RECORD, **headers)[0] == status, headers
    client = start(hosts=None)
    assert client.ask("/health", Host="other.example")[0] == 200
    assert client.ask("/health", Origin="http://other.example")[0] == 403


def test_waiting_requests_share_a_batch_and_a_bad_one_costs_only_itself(start, model, predictor):
    client = start()
    held = client.fill_lanes(model)
    records = [RECORD, {"id": "bad"}, RECORD | {"id": "fatal"}, RECORD]
    waiting = [client.send("/predict", record) for record in records]
    client.wait_for_queue(6)
    model.release.set()
    statuses, bodies = zip(*map(answer, waiting + held), strict=True)
    assert statuses == (200, 422, 500, 200, 200, 200)
    assert bodies[0] == bodies[3] == predictor.parse(RECORD)
    assert max(map(len, model.batches)) == 4


def test_a_full_queue_refuses_and_a_client_that_hangs_up_leaves_it(start, model):
    client = start(queue=3)
    held = client.fill_lanes(model)
    leaving = client.send("/predict", RECORD | {"id": "gone"})
    client.wait_for_queue(3)
    assert client.ask("/predict", RECORD)[0] == 503
    leaving.close()
    client.wait_for_queue(2)
    model.release.set()
    assert [answer(each)[0] for each in [*held, client.send("/predict", RECORD)]] == [200] * 3
    assert not any("gone" in batch for batch in model.batches)


def test_long_records_leave_a_lane_for_the_rest(start, model):
    client = start()
    long = [client.send("/predict", HELD | {"notes": "a" * BATCH_CHARACTERS}) for _ in range(3)]
    client.wait_for_queue(3)
    assert client.ask("/predict", RECORD)[0] == 200
    model.release.set()
    assert [answer(each)[0] for each in long] == [200] * 3


def test_a_long_list_takes_turns_with_later_requests(start, model):
    client = start()
    connections = client.fill_lanes(model)
    connections.append(client.send("/predict_batch", [{"text": "", "notes": "a" * 1000}] * 100))
    client.wait_for_queue(3)
    connections.append(client.send("/predict", RECORD))
    client.wait_for_queue(4)
    model.batches.clear()
    model.release.set()
    assert [answer(each)[0] for each in connections] == [200] * 4
    assert next(batch for batch in model.batches if 7 in batch).index(7) == 1


def test_every_client_gets_its_own_records_back_in_order(start):
    client, draw = start(), random.Random(0)
    sizes = [0, 10, 3000, 2 * BATCH_CHARACTERS]
    lists = [
        [{"id": [n, i], "text": "", "notes": "a" * draw.choice(sizes)} for i in range(n % 7)]
        for n in range(60)
    ]
    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(lambda records: client.ask("/predict_batch", records), lists))
    parsed = {"sentences": [], "frames": []}
    assert answers == [(200, [record | parsed for record in records]) for records in lists]


def test_the_front_page_parses_what_is_typed_and_keeps_it_text(start):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("Chromium is not installed")
    url, faults = f"http://127.0.0.1:{start().port}/", []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request))
        page.goto(url)
        page.fill("#text", "Ivo ate the soup. <img src=x>")
        expect(page.locator("#parse")).to_contain_text("<img src=x>", timeout=60_000)
        assert "Ingestion" in page.inner_text("#parse")
        assert page.locator("img").count() == 0
        page.fill("#text", '{"sentence": 5}')
        expect(page.locator("#error")).to_contain_text("must be a string", timeout=60_000)
    assert faults == []


def test_sigterm_finishes_what_was_accepted(model, monkeypatch):
    def is_refused(port):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) != 0

    def clients(address):
        client = Client(address[1])
        try:
            connections = [*client.fill_lanes(model), client.send("/predict", RECORD)]
            client.wait_for_queue(3)
            foreign = client.ask("/health", Host="other.example")[0]
        finally:
            os.kill(os.getpid(), signal.SIGTERM)
        until(lambda: is_refused(client.port))
        model.release.set()
        return address[0], foreign, [answer(each)[0] for each in connections]

    def run_with_clients(server, sockets):
        results.append(pool.submit(clients, sockets[0].getsockname()))
        run(server, sockets)

    results, run, handler = [], uvicorn.Server.run, signal.getsignal(signal.SIGTERM)
    monkeypatch.setattr("fsrl_plugins.commands.serve.load", lambda *_, **__: model)
    monkeypatch.setattr(uvicorn.Server, "run", run_with_clients)
    with ThreadPoolExecutor(1) as pool:
        assert allennlp("serve", "frames-en", "--port", 0) == ("", None)
    signal.signal(signal.SIGTERM, handler)
    assert results[0].result() == ("127.0.0.1", 403, [200] * 3)


def test_a_port_that_is_taken_gets_one_line():
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        error = allennlp("serve", "frames-en", "--port", port).error
    assert error.startswith(f"error: 127.0.0.1:{port}: cannot listen here")
