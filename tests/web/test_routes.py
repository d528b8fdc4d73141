import asyncio
import base64
import http.client
import json
import re
import signal
import socket
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.people import Follower, confirm
from stayalive_solver import BlindGame, Board, Game, Looks, Position, solve
from tests.helpers import HARD_START, PATIENCE, SMALL, errors_of, posix_only, run, serving, start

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
SET = {"id": "set-mine", "size": [2, 2]}
ON_TOY = {"set": SET, "entry": "one", "start": "o1/2. 11/11 1", "moves": []}
WHOLE = ON_TOY | {
    "lines": [{"moves": ["r1+:.."], "comments": [None, "so"]}],
    "tags": {},
    "seats": [{"name": "Bo"}],
}
TOY = {"name": "mine", "marbles": 1, "rows": ["????"] * 2, "columns": ["????"] * 2}
TOY["entries"] = [{"look": "11/11 o./.."}, {"start": "o1/2. 11/11 1", "moves": ["r1+:.."]}]
BOARD_FILE = 'rows = ["xoxo"]\ncolumns = ["xxo", "oxx"]'
LOOK = {"id": "first", "notches": "12/31", "holes": ["r1c1"]}
NEW = {"board": "mini", "players": 2, "marbles": 1, "rules": "standard", "placed": True}
# By route: good fields, and a text that the answer must hold.
ROUTES = {
    "look": ({"set": SET, "notches": "12/31", "holes": ["r1c1"], "turned": 1}, "r1c1: open"),
    "set": ({"set": SET, "entry": "one"}, "what the set can show is still unknown"),
    "change": ({"set": SET, "changes": [LOOK], "name": "attic"}, '"undo": [{"id": "first"'),
    "change?game": (
        {"set": SET, "changes": [ON_TOY | {"id": "one"}], "is_removed": False},
        '"places": [{"id": "one"',
    ),
    "export": ({"set": SET}, "marbles = 1"),
    "file": ({"name": "a.toml", "bytes": base64.b64encode(BOARD_FILE.encode()).decode()}, '"size": [1, 2]'),
    "adopt": ({"toy": TOY}, '"id": "set-'),
    "slide": (ON_TOY | {"move": "r1+", "shows": "?o"}, "r1c2: open"),
    "record": (WHOLE, "r1+:..  # so"),
    "correct": (WHOLE | {"correction": {"number": 1, "shows": "o."}}, '"moves": ["r1+:o."]'),
    "view?on-a-toy": (ON_TOY | {"move": "r1+:_."}, "player 2 to slide"),
    "draft?on-a-toy": (ON_TOY, '"r1c1": "o"'),
    "edit?on-a-toy": (
        DRAFT | {"set": {"id": "set-other", "size": [3, 3]}, "holes": {"r1c1": "o"}},
        "r1c1: open",
    ),
    "move?on-a-toy": (ON_TOY | {"strength": "easy"}, '+"}'),
    "new": (NEW, "1 -,- 0,0"),
    "new?hidden": (NEW | {"hidden": True}, "board unknown"),
    "load": ({"record": SMALL}, SMALL),
    "view": ({"start": SMALL, "move": "r2-", "patterns": True}, "122/211 2 r2,-"),
    "draft": ({"start": SMALL}, '"r1c2": 1'),
    "edit": (DRAFT, "[[2, 3, 2], [2, 1, 1]]"),
    "analyse": ({"start": SMALL, "seconds": 1}, "player 1 wins in 7 plies"),
    "move": ({"start": SMALL, "strength": "strong"}, "r2-"),
    "standoff": ({"start": SMALL}, '"notice": null'),
    "review": ({"start": SMALL, "moves": ["r1+"]}, "throws away a win"),
}
GOOD = {route: fields for route, (fields, _) in ROUTES.items()}
LONG = {"start": HARD_START, "seconds": 30}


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
    status, answer = post(server, route, GOOD[route])
    assert status == 200 and ROUTES[route][1] in json.dumps(answer)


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
    (tmp_path / "set.toml").write_text(BOARD_FILE)
    status, answer = post(server, "new", GOOD["new"] | {"board": str(tmp_path / "set.toml")})
    assert status == 400 and "unknown board" in answer["error"]
    for name in (str(tmp_path / "set"), "../set", "set-../x", "set-a.b", ""):
        assert post(server, "change", GOOD["change"] | {"set": SET | {"id": name}})[0] == 400
        assert post(server, "view", {"start": "o1/2. 11/11 1", "move": "r1+", "secret": f"{name}/"})[0] == 400
    assert not list(server.sets.rglob("*.toml"))


def test_two_writers_never_overwrite_each_other(server):
    def change(**entry):
        return post(server, "change", {"set": SET, "changes": [entry]})

    waiting = [send(server, "change", {"set": SET, "changes": [LOOK | {"id": f"l{at}"}]}) for at in range(12)]
    stamps = [answer_of(connection)[1]["places"][0]["stamp"] for connection in waiting]
    assert change(**LOOK | {"id": "l0", "was": stamps[0], "holes": []})[0] == 200
    assert (
        "changed elsewhere" in change(**LOOK | {"id": "l0", "was": stamps[0], "holes": ["r2c2"]})[1]["error"]
    )
    game = {"id": "one", "start": ON_TOY["start"]}
    was = change(**game, moves=[])[1]["places"][0]["stamp"]
    places = [change(**game, was=was, moves=[move])[1]["places"][0]["id"] for move in ("r1+:..", "c1+:..")]
    text = (server.sets / "set-mine.toml").read_text()
    assert places[0] == "one" != places[1] and "r1+:.." in text and "c1+:.." in text
    assert len(Looks.load(server.sets / "set-mine.toml")) == 14


def test_a_set_with_many_games_works_and_is_the_file_that_the_commands_read(server):
    board = Board.random(seed=3, like_a_toy=True)
    looks = confirm(board)
    for seed in range(168):
        person = Follower(Position.new(board, placed=True, seed=seed), looks, None, seed)
        while len(person.game.moves) < 40 and person.slide():
            pass
        looks = person.game.looks
    looks.save(server.sets / "attic.toml")
    [listed] = post(server, "sets", {})[1]["sets"]
    start = str(BlindGame.of(real := Position.new(board, marbles=2, placed=True, seed=1)))
    answer = post(server, "analyse", {"set": listed, "entry": "new", "start": start, "seconds": 1})[1]
    assert (listed["games"], answer["verdict"]) == (168, str(solve(real)))


def test_a_hidden_board_reaches_only_the_file_and_the_last_review(server):
    real = Game(Position.new("random", seed=1, marbles=1, placed=True)).with_tags({"Hidden": "yes"})
    loaded = post(server, "load", {"record": str(real)})[1]
    line = {
        "start": loaded["lines"][0]["start"],
        "secret": loaded["secret"],
        "patterns": True,
        "fortresses": True,
    }
    move = str(real.end.legal_moves()[0])
    view = post(server, "view", line | {"move": move})[1]
    line["moves"] = [view["played"]["step_text"]]
    whole = line | {"lines": [{"moves": line["moves"]}]}
    analysis, review = post(server, "analyse", line | {"seconds": 1})[1], post(server, "review", line)[1]
    link = post(server, "record", whole | {"is_link": True})[1]
    assert analysis["outcome"] == "unknown" and review["moves"][0]["really"] is None
    assert not re.search(r'[xo]{7}|data-part=."patterns', json.dumps([loaded, view, analysis, review, link]))
    assert post(server, "load", link)[1]["secret"] == loaded["secret"]
    assert Game.parse(post(server, "record", whole)[1]["record"]) == real.play(move)
    assert post(server, "review", line | {"ending": "stand-off"})[1]["moves"][0]["really"]["proved"]


NOTES = [
    "look: 50/50 from here",
    "answered 12/10 by Bo",
    "see [A “x”] [B “y”]",
    "  indented",
    "look: 12/31 o./..",
    "\\ a",
]


@settings(max_examples=40)
@given(
    st.sampled_from(NOTES) | st.text(min_size=1).map(lambda text: f"a{'-'.join(text.splitlines())}z"),
    st.booleans(),
)
def test_any_note_survives_a_link(server, note, is_blind):
    lines = [
        {"moves": [move], "comments": [note * (not at), note]}
        for at, move in enumerate(["r1+:...", "r3+:..."])
    ]
    start = ".1o/o.2/2.1 132/211 1" if is_blind else ".1./..2/2.. 132/212 1"
    lines = lines if is_blind else [line | {"moves": [line["moves"][0][:3]]} for line in lines]
    record = post(server, "record", {"start": start, "lines": lines, "is_link": True})[1]
    read = [line["comments"] for line in post(server, "load", record)[1]["lines"]]
    assert read == [{"0": note, "1": note}, {"1": note}]


def test_words_match_a_turned_picture(server):
    words = [post(server, "view", ON_TOY | {"turned": turned})[1]["words"]["r1+"] for turned in range(4)]
    assert words == ["slide row 1 left", "slide strip r1 up", "slide row 1 right", "slide strip r1 down"]


@pytest.mark.parametrize(
    ("route", "fields", "status", "cause"),
    [
        ("view", b"{", 400, "not valid JSON"),
        ("view", b"[]", 400, "JSON object"),
        ("view", b" " * (2 * 2**20 + 1), 413, "larger than"),
        ("view", {}, 400, "lacks the field 'start'"),
        ("view", {"start": SMALL, "move": "r1-"}, 400, "rule 4"),
        ("load", {"record": f'{SMALL} moves r2- r1+\n# [Variation1 "r2- r9+"]'}, 400, "r9+"),
        ("analyse", {"start": SMALL, "seconds": 31}, 400, "from 1 to 30"),
        ("move", {"start": SMALL, "strength": "divine"}, 400, "easy, medium, strong"),
    ],
    ids=range(8),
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


def answer_to_a_phone(app, path, cookie=""):
    """The guard is called directly, so that the test needs no network."""
    sent = []
    path, _, query = path.partition("?")
    scope = {
        "type": "http",
        "method": "GET",
        "path": path,
        "query_string": query.encode(),
        "client": ("192.0.2.7", 1),
    }

    async def record(message):
        sent.append(message)

    asyncio.run(
        app(scope | {"headers": [(b"host", b"192.0.2.1:80"), (b"cookie", cookie.encode())]}, None, record)
    )
    return sent[0]["status"], dict(sent[0]["headers"]), sent[1]["body"].decode()


def test_another_device_gets_in_only_with_the_key():
    from starlette.responses import PlainTextResponse

    from stayalive_solver.web.guard import Guard

    app = Guard(PlainTextResponse("the page"), "0.0.0.0", "right")
    for path in ("/", "/?key=wrong"):
        status, headers, body = answer_to_a_phone(app, path)
        assert status == 403 and b"text/html" in headers[b"content-type"] and "Scan the code" in body
    status, headers, _ = answer_to_a_phone(app, "/?key=right")
    assert (
        status == 303
        and answer_to_a_phone(app, "/", headers[b"set-cookie"].decode().partition(";")[0])[2] == "the page"
    )


@pytest.mark.parametrize(
    ("arguments", "listens_on", "has_key"),
    [(["--host", "0.0.0.0"], "0.0.0.0", True), (["--phone", "--host", "127.0.0.1"], "127.0.0.1", False)],
)
def test_any_address_but_loopback_has_a_key(tmp_path, arguments, listens_on, has_key):
    import psutil

    from stayalive_solver.web.server import local_address

    if has_key and not local_address(psutil.net_if_addrs()):
        pytest.skip("this machine is on no network, so the server has no link with a key to print")
    with serving(tmp_path, *arguments) as process:
        listening = [
            each.laddr.ip for each in psutil.Process(process.pid).net_connections() if each.status == "LISTEN"
        ]
        assert listening == [listens_on] and ("?key=" in process.stdout.readline()) == has_key


def test_a_phone_is_sent_to_the_local_network_and_not_to_a_tunnel():
    from stayalive_solver.web.server import local_address

    addresses = {
        "lo": "127.0.0.1",
        "tun0": "10.8.0.2",
        "docker0": "172.17.0.1",
        "wg0": "192.168.9.2",
        "wlan0": "10.9.0.7",
    }
    named = {
        name: [SimpleNamespace(family=socket.AF_INET, address=each, ptp=None)]
        for name, each in addresses.items()
    }
    assert local_address(named) == "10.9.0.7" and local_address({"lo": named["lo"]}) is None


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_code_is_dark_on_light_in_any_terminal(encoding):
    import segno

    from stayalive_solver.web.server import qr_code

    lines, rows = qr_code("http://a/?key=b", encoding).encode(encoding).decode(encoding).splitlines(), []
    for line in lines:
        if blocks := re.fullmatch("\x1b\\[30;107m(.*)\x1b\\[0m", line):
            rows += [[mark in dark for mark in blocks[1]] for dark in ("▀█", "▄█")]
        else:
            rows.append([colour == "40" for colour in re.findall(r"\[(40|107)m  ", line)])
    wanted = [list(map(bool, row)) for row in segno.make_qr("http://a/?key=b").matrix_iter(border=2)]
    assert rows[: len(wanted)] == wanted
