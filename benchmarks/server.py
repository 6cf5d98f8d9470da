"""`allennlp serve` against the same model in Python, on loopback: `python -m benchmarks.server`."""

import argparse
import json
import random
import selectors
import socket
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from statistics import median

import fsrl_plugins
from benchmarks.common import add_device, report, report_hardware, seconds
from fsrl_plugins.formats.passages import read_annotated

CLIENTS = 32


@contextmanager
def serving(model: str, cuda_device: int) -> Iterator[tuple[int, int]]:
    """The process id and the port of a new server."""
    command = [sys.executable, "-m", "allennlp", "serve", model, "--port", "0"]
    command += ["--cuda-device", str(cuda_device)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = next(line for line in server.stderr if line.startswith("listening on"))
            yield server.pid, int(line.rpartition(":")[2])
        finally:
            server.terminate()


def request_for(record: dict) -> bytes:
    body = json.dumps(record).encode()
    head = f"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


def read_answer(connection: socket.socket) -> bytes:
    """An HTTP library would take a good part of the cores that the server needs."""
    head, _, body = connection.recv(2**16).partition(b"\r\n\r\n")
    if not head.startswith(b"HTTP/1.1 200"):
        raise RuntimeError(head + body)
    missing = int(head.partition(b"content-length:")[2].split()[0]) - len(body)
    return body + (connection.recv(missing, socket.MSG_WAITALL) if missing else b"")


def connect(port: int) -> socket.socket:
    return socket.create_connection(("127.0.0.1", port))


def load_with(requests: Iterable[bytes], port: int) -> None:
    """Each client sends its next request as soon as it has an answer."""
    requests = iter(requests)
    with ExitStack() as stack, selectors.DefaultSelector() as waiting:
        for request in islice(requests, CLIENTS):
            connection = stack.enter_context(connect(port))
            waiting.register(connection, selectors.EVENT_READ)
            connection.sendall(request)
        while waiting.get_map():
            for key, _ in waiting.select():
                read_answer(key.fileobj)
                if request := next(requests, None):
                    key.fileobj.sendall(request)
                else:
                    waiting.unregister(key.fileobj)


def throughput(parser, records: list[dict], port: int, rounds: int) -> None:
    def one_round(seed: int) -> tuple[float, float]:
        # In a new order, or `stream` alone would meet batches that it has seen before.
        shuffled = random.Random(seed).sample(records, len(records))
        requests = list(map(request_for, shuffled))
        in_python = seconds(lambda: list(map(parser.dump_line, parser.stream(shuffled))))
        return in_python, seconds(lambda: load_with(requests, port))

    # They take turns, so that both meet the same noise. The first round fills the caches.
    times = list(map(one_round, range(rounds + 1)))
    in_python, served = map(median, zip(*times[1:], strict=True))
    report("`stream`", len(records) / in_python, "sentences a second")
    report(f"The server, with {CLIENTS} clients", len(records) / served, "sentences a second")
    report("The server's share of `stream`'s speed", 100 * in_python / served, "%")


def latency(parser, records: list[dict], port: int) -> None:
    def served(record: dict) -> float:
        request = request_for(record)
        return seconds(lambda: (connection.sendall(request), read_answer(connection)))

    in_python, over_http = [], []
    for start in range(0, len(records), 20):
        # In runs, since OpenMP's threads keep spinning for a while in the process that went last.
        run = records[start : start + 20]
        in_python += [seconds(lambda one=one: parser.parse(one)) for one in run]
        with connect(port) as connection:
            over_http += map(served, run)
    more = median(ours - theirs for ours, theirs in zip(over_http, in_python, strict=True))
    report("`parse`, median", 1000 * median(in_python), "ms")
    report("A lone request takes more by, median", 1000 * more, "ms")


def memory(records: list[dict], count: int, process: int, port: int) -> None:
    # A new number in each sentence keeps the caches of words turning over.
    requests = (
        request_for({"id": number, "sentence": f"{record['sentence']} {number}"})
        for number, record in enumerate(cycle(records))
    )
    for fifth in range(6):
        load_with(islice(requests, count // 5 if fifth else 0), port)
        kilobytes = subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])
        name = f"Resident memory after {fifth * (count // 5):,} more requests"
        report(name, int(kilobytes) * 1024 / 1e6, "MB")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--model", default="frames-en")
    arguments.add_argument("--data", default="framenet_v17#test")
    arguments.add_argument("--sentences", type=int, default=2000, help="in each round")
    arguments.add_argument("--rounds", type=int, default=3)
    arguments.add_argument("--requests", type=int, default=100_000, help="for memory")
    add_device(arguments)
    args = arguments.parse_args()

    records = [{"sentence": one.text} for one in read_annotated(args.data)]
    random.Random(0).shuffle(records)
    records = list(islice(cycle(records), args.sentences))
    parser = fsrl_plugins.load(args.model, args.cuda_device)
    report_hardware(args.cuda_device)
    with serving(args.model, args.cuda_device) as (process, port):
        throughput(parser, records, port, args.rounds)
        latency(parser, records[:200], port)
        memory(records, args.requests, process, port)


if __name__ == "__main__":
    main()
