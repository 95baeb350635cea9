"""What the console's server takes and refuses."""

import contextlib
import gzip
import io
import json
import random
import re
import socket
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest
from console_rig import Server, running, serving
from hosts import OFFICE, wait_for
from numpy.typing import NDArray
from PIL import Image

ORDERS = [
    "stop",
    "release",
    "drive",
    "let-go",
    "goal",
    "cancel",
    "pose",
    "mapping",
    "save",
    "abandon",
    "load",
]


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with serving("--maps", tmp_path_factory.mktemp("maps")) as started:
        yield started
        assert started.program.stop() == 0


def statuses(server: Server, sent: bytes) -> list[int]:
    """Of all the answers on one connection. The server may hang up before all is sent."""
    heard = b""
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        with contextlib.suppress(OSError):
            connection.sendall(sent)
            connection.shutdown(socket.SHUT_WR)
        with contextlib.suppress(ConnectionError):
            while chunk := connection.recv(65536):
                heard += chunk
    return [int(status) for status in re.findall(rb"HTTP/1.1 (\d+)", heard)]


def head(server: Server, line: str, *headers: str) -> bytes:
    lines = [f"{line} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {server.token}", *headers]
    return "\r\n".join([*lines, "", ""]).encode()


def fresh(server: Server, name: str, **values: object) -> int:
    """Gives an order until one arrives in time, and returns its stamp."""

    def taken() -> int | None:
        seen_us: int = server.view()["clock_us"]
        return seen_us if server.order(name, seen_us=seen_us, **values) == 200 else None

    return wait_for(taken, name)


def test_only_the_page_itself_needs_no_token(server: Server) -> None:
    response, page = server.request("GET", "/", Authorization="")
    assert response.status == 200
    assert server.token.encode() not in page
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    assert "unsafe" not in response.headers["Content-Security-Policy"]
    assert len(server.token) == 32
    for token in ("", server.token[:-1], server.token[:-1] + "x", server.token + "0"):
        for method, name in [("GET", "view"), ("GET", "map"), *(("POST", order) for order in ORDERS)]:
            assert server.request(method, f"/{name}", Authorization=f"Bearer {token}")[0].status == 401
    assert server.request("GET", "/stop")[0].status == 404


def test_host_and_origin_must_be_this_machine_on_any_port(server: Server) -> None:
    for host in ("localhost:9000", "127.0.0.1:1", "[::1]:8080", "localhost"):
        assert server.request("GET", "/view", Host=host, Origin=f"http://{host}")[0].status == 200
    for host in ("example.test", "localhost.example.test:80", "127.0.0.10", "localhost:80@example.test", ""):
        assert server.request("GET", "/", Host=host)[0].status == 403
    assert statuses(server, head(server, "GET /", "host: localhost")) == [403]  # twice
    for origin in ("null", "http://example.test", "http://127.0.0.1:1", f"https://127.0.0.1:{server.port}"):
        assert server.request("POST", "/cancel", Origin=origin)[0].status == 403


def test_it_listens_on_loopback_and_shares_its_port_with_nobody(server: Server) -> None:
    rows = [row.split() for row in Path("/proc/thread-self/net/tcp").read_text().splitlines()[1:]]
    assert [row[1] for row in rows if row[3] == "0A"] == [f"0100007F:{server.port:04X}"]
    with running("server", "--port", server.port, "--domain", 1) as second:
        assert second.wait() == 1
        assert f"port {server.port}" in second.log


def test_a_body_is_refused_unread(server: Server) -> None:
    inner = head(server, "GET /view")
    assert statuses(server, inner + inner) == [200, 200]
    packed = gzip.compress(bytes(10_000_000))
    for headers, body in [
        ([f"Content-Length: {len(inner)}"], inner),
        (["Content-Length: 0", f"Content-Length: {len(inner)}"], inner),
        (["Content-Length: 1000000000000"], b""),
        (["Transfer-Encoding: chunked"], b"ffffffff\r\nabc"),
        (["Content-Encoding: gzip", f"Content-Length: {len(packed)}"], packed),
    ]:
        assert statuses(server, head(server, "POST /cancel", *headers) + body) == [413]


def test_a_request_is_bounded(server: Server) -> None:
    assert statuses(server, head(server, "GET /view", *["X: " + "x" * 95] * 150)) == [200]
    assert statuses(server, head(server, "GET /view", *["X: " + "x" * 95] * 170)) == [400]
    assert statuses(server, b"GET /" + b"x" * 1_000_000) == [400]
    assert statuses(server, head(server, "GET /view", "Range: bytes=" + "0-," * 2700 + "0-")) == [200]


def test_the_bound_holds_for_headers_that_come_a_line_at_a_time(server: Server) -> None:
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(ConnectionError):
            for line in head(server, "GET /view", *["X: " + "x" * 995] * 20).splitlines(keepends=True):
                connection.sendall(line)
                server.view()  # by when the server has read the line
        assert connection.recv(12) == b"HTTP/1.1 400"


def test_a_request_that_never_ends_is_dropped(server: Server) -> None:
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(head(server, "GET /view")[:-2])
        assert connection.recv(12) == b""


def test_an_open_connection_does_not_keep_it_running() -> None:
    with serving("--domain", 3) as server, socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(head(server, "GET /view"))
        assert connection.recv(12) == b"HTTP/1.1 200"
        assert server.program.stop() == 0
        assert server.program.log.count(server.token) == 1


def test_damaged_requests_leave_it_serving(server: Server) -> None:
    chance = random.Random(1)
    for _ in range(200):
        sent = bytearray(head(server, "POST /let-go?seen_us=1&count=2", "Range: bytes=0-9"))
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(sent))
            sent[at : at + chance.randint(0, 3)] = chance.randbytes(chance.randint(0, 3))
        assert all(status < 500 for status in statuses(server, bytes(sent)))
    assert server.request("GET", "/view")[0].status == 200


@pytest.mark.parametrize("value", ["nan", "inf", "1e300", "", "1,5"])
def test_a_number_must_be_one(server: Server, value: str) -> None:
    assert server.order("drive", seen_us=0, count=0, speed_mps=value, steering_rad=0) == 400
    assert server.order("goal", seen_us=0, count=0, x_m=0, y_m=value, yaw_rad=0) == 400
    assert server.order("release", seen_us=value, count=0) == 400


def test_stop_gets_past_connections_that_never_finish(server: Server) -> None:
    with contextlib.ExitStack() as stack:
        idle = [stack.enter_context(socket.create_connection(("127.0.0.1", server.port))) for _ in range(200)]
        assert server.order("stop") == 200
        # It did not wait for them to time out: the newest is still open.
        idle[-1].sendall(head(server, "GET /view"))
        assert idle[-1].recv(12) == b"HTTP/1.1 200"
    server.shows(stopped=True)
    fresh(server, "release", count=0)
    server.shows(stopped=False)


def test_orders_given_before_a_halt_are_refused_after_it(server: Server) -> None:
    values = {"count": 0, "x_m": 5, "y_m": 2.5, "yaw_rad": 0, "speed_mps": 1, "steering_rad": 0}
    for halt in ("stop", "cancel"):
        seen_us = server.view()["clock_us"]
        assert server.order(halt) == 200
        for name in ("release", "drive", "goal"):
            assert server.order(name, seen_us=seen_us, **values) == 409
    server.shows(stopped=True)
    assert server.order("release", seen_us=10**14, count=0) == 409
    fresh(server, "release", count=0)


def test_drive_orders_that_are_overtaken_or_held_up_are_refused(server: Server) -> None:
    ahead = {"speed_mps": 1, "steering_rad": 0}
    seen_us = fresh(server, "drive", count=5, **ahead)
    assert server.order("drive", seen_us=seen_us, count=4, **ahead) == 409
    assert server.order("drive", seen_us=seen_us, count=5, **ahead) == 409
    assert server.order("let-go", seen_us=seen_us, count=7) == 200
    assert server.order("drive", seen_us=seen_us, count=6, **ahead) == 409

    seen_us = fresh(server, "drive", count=8, **ahead)
    run_out_us = server.view()["clock_us"] + 250_000
    wait_for(lambda: server.view()["clock_us"] > run_out_us, "the order to run out")
    assert server.order("drive", seen_us=seen_us, count=9, **ahead) == 409


def picture_of(server: Server) -> tuple[dict[str, object], NDArray[np.uint8]]:
    wait_for(lambda: server.view()["map_version"], "the map")
    response, png = server.request("GET", "/map")
    return json.loads(response.headers["Map-Layout"]), np.asarray(Image.open(io.BytesIO(png)))


def test_the_picture_is_the_map(server: Server) -> None:
    layout, picture = picture_of(server)
    origin = {"x_m": -0.5, "y_m": -0.5, "yaw_rad": 0}
    assert layout == {
        "version": server.view()["map_version"],
        "origin": origin,
        "pixel_m": pytest.approx(0.05),
    }
    grey = np.asarray(Image.open(OFFICE / "office.png").convert("L"))[::-1]
    assert np.array_equal(picture, np.select([grey < 50, grey > 250], [2, 1], 0))


def test_a_large_map_is_halved_and_keeps_its_thinnest_wall(tmp_path: Path) -> None:
    grey = np.full((101, 8201), 254, np.uint8)
    grey[:, 4001] = grey[0, -1] = 0
    Image.fromarray(grey).save(tmp_path / "office.png")
    (tmp_path / "long.yaml").write_text((OFFICE / "office.yaml").read_text())
    with serving("--map", tmp_path / "long.yaml", "--domain", 2) as server:
        layout, picture = picture_of(server)
    expected = np.ones((51, 4101))
    expected[:, 2000] = expected[-1, -1] = 2
    assert layout["pixel_m"] == pytest.approx(0.1)
    assert np.array_equal(picture, expected)
