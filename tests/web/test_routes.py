import http.client
import json
import re
import signal
import socket
import subprocess
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import HARD_START, PATIENCE, SMALL, errors_of, posix_only, run, start

DRAFT = {
    "board": "mini",
    "rules": "standard",
    "notches": [[1, 3, 2], [2, 1, 1]],
    "marbles": {"r1c2": 1},
    "turn": 1,
    "last": [None, None],
    "hand": [0, 0],
    "pull": "r1+",
}
LOOKS = {"rows": 2, "columns": 2, "holes": [["r1c1"]] * 9, "step": 0, "name": "mine", "marbles": 1}
SET = {"name": "mine", "marbles": 1, "rows": ["????"] * 2, "columns": ["????"] * 2, "looks": ["11/11 o./.."]}
TABLE = {"set": SET, "start": "o1/2. 11/11 1", "moves": ["r1+:.."]}
TOY = {"name": "mine", "marbles": 1, "rows": ["????"] * 2, "columns": ["????"] * 2, "earlier": 1}
TOY["entries"] = [{"look": "11/11 o./.."}, {"start": "o1/2. 11/11 1", "moves": ["r1+:.."]}]
ON_TOY = {"toy": TOY, "position": "o1/2. 11/11 1"}
GOOD = {
    "toy": {"toy": TOY, "notches": "12/31", "holes": ["r1c1"], "turned": 1},
    "toy-file": {"text": 'answers = ["11/11 o./.."]'},
    "slide": ON_TOY | {"move": "r1+", "shows": "?o"},
    "mend": {"toy": TOY, "record": "o1/2. 11/11 1 moves r1+:..", "number": 1, "shows": "o."},
    "view?on-a-toy": ON_TOY | {"move": "r1+:_."},
    "draft?on-a-toy": ON_TOY,
    "edit?on-a-toy": DRAFT
    | {
        "toy": TOY | {"rows": ["?????"] * 3, "columns": ["?????"] * 3, "entries": [], "earlier": 0},
        "holes": {"r1c1": "o"},
    },
    "move?on-a-toy": ON_TOY | {"strength": "easy"},
    "set": {"set": SET, "notches": "12/31"},
    "set-file": {"text": 'looks = ["11/11 o./.."]'},
    "table": TABLE,
    "advise": TABLE,
    "new": {"board": "mini", "players": 2, "marbles": 1, "rules": "standard", "placed": True},
    "load": {"record": SMALL},
    "view": {"position": SMALL, "move": "r2-", "patterns": True},
    "draft": {"position": SMALL},
    "edit": DRAFT,
    "look": LOOKS,
    "deduce": LOOKS,
    "board": {"text": 'rows = ["xoxo"]\ncolumns = ["xxo", "oxx"]'},
    "analyse": {"position": SMALL, "seconds": 1},
    "move": {"position": SMALL, "strength": "easy"},
    "standoff": {"record": SMALL},
    "review": {"record": f"{SMALL} moves r1+"},
}
LONG = {"position": HARD_START, "seconds": 30}


def send(server, route, fields, **headers):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=PATIENCE)
    body = fields if isinstance(fields, bytes) else json.dumps(fields).encode()
    connection.request("POST", f"/api/{route}", body, {"Content-Type": "application/json"} | headers)
    return connection


def answer_of(connection):
    response = connection.getresponse()
    answer = response.status, json.loads(response.read())
    connection.close()
    return answer


def post(server, route, fields, **headers):
    return answer_of(send(server, route, fields, **headers))


@pytest.mark.parametrize("route", GOOD)
def test_each_route_answers(server, route):
    assert post(server, route, GOOD[route])[0] == 200


def test_it_binds_to_loopback_and_refuses_other_sites(server):
    assert urlsplit(server.url).hostname == "127.0.0.1"
    assert post(server, "choices", {}, Origin=server.url.rstrip("/"))[0] == 200
    for name, value in (
        ("Host", "other.example"),
        ("Host", "localhost.other.example"),
        ("Origin", "http://other.example"),
        ("Origin", "null"),
    ):
        status, answer = post(server, "choices", {}, **{name: value})
        assert status == 403 and name in answer["error"]


def test_a_request_never_names_a_file(server, tmp_path):
    (tmp_path / "set.toml").write_text(GOOD["board"]["text"])
    status, answer = post(server, "new", GOOD["new"] | {"board": str(tmp_path / "set.toml")})
    assert status == 400 and "unknown board" in answer["error"]


@pytest.mark.parametrize(
    ("route", "fields", "status", "cause"),
    [
        ("view", b"{", 400, "not valid JSON"),
        ("view", b"[]", 400, "JSON object"),
        ("view", b" " * 140_000, 413, "larger than"),
        ("view", {}, 400, "lacks the field 'position'"),
        ("view", {"position": SMALL, "move": "r1-"}, 400, "rule 4"),
        ("analyse", {"position": SMALL, "seconds": 31}, 400, "from 1 to 30"),
        ("move", {"position": SMALL, "strength": "divine"}, 400, "easy, medium, strong"),
    ],
    ids=range(7),
)
def test_bad_input_is_a_4xx_that_names_the_cause(server, route, fields, status, cause):
    answer = post(server, route, fields)
    assert answer[0] == status and cause in answer[1]["error"]


ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.sampled_from(["r1c1", "r1+", "c8-"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["r1c1", "r8c8", "x"]), inner, max_size=2)
    ),
    max_leaves=6,
)


@settings(max_examples=500)
@given(st.sampled_from([(route, name) for route, fields in GOOD.items() for name in fields]), ANY_JSON)
def test_no_field_breaks_the_server(server, place, value):
    route, name = place
    assert post(server, route, GOOD[route] | {name: value})[0] in (200, 400)


def test_analyses_are_capped_and_abandoned_ones_make_way(server):
    running = [send(server, "analyse", LONG) for _ in range(2)]
    assert post(server, "view", GOOD["view"])[0] == 200
    assert post(server, "analyse", GOOD["analyse"])[0] == 429
    for connection in running:
        connection.close()
    assert post(server, "analyse", GOOD["analyse"])[1]["verdict"] == "player 1 wins in 7 plies"


def test_a_port_in_use_is_named(server):
    done = run("serve", "--no-open", "--port", urlsplit(server.url).port)
    assert done.returncode == 2 and "is in use" in done.stderr


@posix_only
def test_ctrl_c_ends_it_quietly_during_an_analysis():
    with start("serve", "--port", 0, "--no-open") as process:
        process.url = process.stdout.readline().split()[5]
        running = send(process, "analyse", LONG)
        assert post(process, "choices", {})[0] == 200
        process.send_signal(signal.SIGINT)
        assert (errors_of(process.communicate(timeout=PATIENCE)[1]), process.returncode) == ([], 130)
        running.close()


def test_connections_send_without_delay():
    from stayalive_solver.web.server import _listen

    with (
        _listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_analyses_that_are_abandoned_in_line_never_start(server):
    for _ in range(2):
        for connection in [send(server, "analyse", LONG) for _ in range(50)]:
            connection.close()
        assert post(server, "analyse", GOOD["analyse"])[0] == 200


def test_silent_connections_lose_their_places():
    with start("serve", "--port", 0, "--no-open", stderr=subprocess.DEVNULL) as process, ExitStack() as stack:
        stack.callback(process.terminate)
        port = int(re.search(r":(\d+)/", process.stdout.readline())[1])
        silent = [stack.enter_context(socket.create_connection(("127.0.0.1", port), 20)) for _ in range(3)]
        silent[1].sendall(b"GET / HTTP/1.1\r\nHost: loc")
        silent[2].sendall(b"HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert b"200 OK" in silent[2].recv(4096)
        silent[2].sendall(b"GET /")
        assert [connection.recv(1) for connection in silent] == [b""] * 3


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="needs IPv6")
def test_every_address_means_both_families():
    with start("serve", "--host", "::", "--port", 0, "--no-open") as process, ExitStack() as stack:
        stack.callback(process.terminate)
        port = int(re.search(r":(\d+)/", process.stdout.readline())[1])
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", port), 20))
        connection.sendall(b"HEAD / HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
        assert b"200 OK" in connection.recv(4096)


def test_a_phone_gets_in_only_with_the_key():
    from stayalive_solver.web.server import _address_on_the_network

    if _address_on_the_network() is None:
        assert "no network" in run("serve", "--phone", "--port", 0, "--no-open").stderr
        return
    with (
        start("serve", "--phone", "--port", 0, "--no-open", encoding="utf-8") as process,
        ExitStack() as stack,
    ):
        stack.callback(process.terminate)
        local, link = (urlsplit(re.search(r"http://\S+", process.stdout.readline())[0]) for _ in range(2))
        assert "█" in process.stdout.readline()

        def get(netloc, path="/", **headers):
            with closing(http.client.HTTPConnection(netloc, timeout=PATIENCE)) as connection:
                connection.request("GET", path, headers=headers)
                response = connection.getresponse()
                return response.status, response.getheader("set-cookie")

        assert (get(local.netloc)[0], get(link.netloc)[0], get(link.netloc, "/?key=wrong")[0]) == (
            200,
            403,
            403,
        )
        status, cookie = get(link.netloc, f"/?{link.query}")
        assert status == 303 and get(link.netloc, Cookie=cookie.partition(";")[0])[0] == 200
