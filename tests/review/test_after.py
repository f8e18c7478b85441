"""Reports, exports and replays."""

import csv
import json
import re
import zipfile
from contextlib import suppress
from io import BytesIO

import numpy as np
import pytest
from playwright.sync_api import expect

from edge.errors import UserError
from edge.publish import recordings
from edge.review.after import figures, report, shelf
from edge.review.after.game import read_game
from edge.review.after.names import read_names
from tests.support import courtside, listening, payloads, recorded, serving, shared, wait_until
from tools import score_distances
from tools.recorded import START_T, session, write

TEAMS = ["a", "a", "a", "b", "b", "b"]


def laps(seconds, fps=25):
    """Six players, each on a circle of their own at 2.5 m/s."""
    angle = np.arange(round(seconds * fps))[:, None] / fps + np.arange(6)
    centres = np.array([(x, y) for y in (-4, 4) for x in (-9, 0, 9)])
    return centres + 2.5 * np.stack([np.cos(angle), np.sin(angle)], axis=2)


def game_of(path, names=None, game=None):
    return read_game(
        recordings.read(shelf.choose([path], None, game)), read_names(names) if names else ()
    )


def distances(game):
    return [figures.effort([player], game.court).distance_m for player in game.players]


@pytest.mark.parametrize("name", score_distances.RATES)
def test_real_movement_with_noise_and_gaps_is_measured_within_5_percent(name):
    assert np.abs(score_distances.errors(shared(f"data/trajectories/{name}.csv"))).max() < 0.05


@pytest.mark.parametrize("fps", [5, 25, 60])
def test_jitter_adds_little_to_someone_who_stands_still(fps):
    assert score_distances.still_m_a_minute(fps) < 10


@pytest.mark.parametrize("fps", [4, 7, 30])
def test_distance_speed_and_time_are_right_at_any_rate(tmp_path, fps):
    game = game_of(write(tmp_path / "r", session(laps(40, fps), fps)))
    effort = figures.effort(game.players[:1], game.court)
    assert (effort.distance_m, effort.bands_m[1], effort.time_s) == pytest.approx(
        (100, 100, 40), rel=0.03
    )
    assert effort.top_m_s == pytest.approx(2.45, abs=0.15)


def test_long_gaps_teleports_and_cuts_add_no_distance(tmp_path):
    places = np.zeros((750, 1, 2))
    places[100:300], places[300:], places[400:], places[600:] = np.nan, (6, 0), (-6, 0), (-4, 0)
    lines = list(session(places))
    lines.insert(
        602, b'{"topic":"courtside/cam/events","payload":{"type":"cut","frame":601,"t":1}}\n'
    )
    game = game_of(write(tmp_path / "r", lines))
    assert distances(game) == pytest.approx([0], abs=0.1)
    assert game.players[0].time_s == pytest.approx(22, abs=0.3)


def test_fragments_are_joined_only_where_hindsight_leaves_no_doubt(tmp_path):
    places = laps(20)
    places[:, 1], places[:, 2] = (0, 0), (0.6, 0)  # team-mates who vanish side by side
    places[200:240, :3] = np.nan
    ids = ([n + 10 * (i > 220 and n < 4) for n in range(1, 7)] for i in range(500))
    game = game_of(write(tmp_path / "r", session(places, teams=TEAMS, ids=ids)))
    assert sorted([i for _, i in p.tracks] for p in game.players) == [
        [1, 11],
        [2],
        [3],
        [4],
        [5],
        [6],
        [12],
        [13],
    ]


@pytest.fixture
def two_sessions(tmp_path):
    lines = list(session(laps(20), teams=TEAMS, start_t=START_T + 5000))
    return write(
        tmp_path / "r.jsonl",
        session(laps(20), teams=TEAMS),
        [b'{"topic":"courts\n'],
        lines,
        [lines[5][:60]],
    )


@pytest.mark.parametrize(
    "text",
    [
        "id,name,session\n1,Zoë Ng,1\n2,Zoë Ng,2\n",
        '\ufeffUs\r\n\r\nName;Session;Track;Team\r\n"Zoë  Ng";;#1;A\r\n;;;\r\nzoë ng;2,0;2;\r\n',
    ],
)
def test_names_merge_tracks_across_sessions(two_sessions, tmp_path, text):
    (tmp_path / "n.csv").write_bytes(text.encode())
    game = game_of(two_sessions, tmp_path / "n.csv")
    (named,) = (player for player in game.players if player.name)
    assert (named.name, named.tracks, named.time_s) == (
        "Zoë Ng",
        [(1, 1), (2, 2)],
        pytest.approx(40, abs=0.4),
    )
    assert game.timeline.duration_s == pytest.approx(45, abs=0.1)
    assert len({player.number for player in game.players}) == len(game.players)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id,name\n1 2,Al\n", "two people"),
        ("id,name\n99,Al\n", "no track 99"),
        ("1,Al\n", "no header"),
        ("id,name\n1,Al\n1,Bo\n", "another name"),
        ("id,name\n1,Ng, Al\n", "quotes"),
    ],
)
def test_a_wrong_names_file_is_refused_with_the_cause(two_sessions, tmp_path, text, said):
    (tmp_path / "n.csv").write_text(text)
    with pytest.raises(UserError, match=said):
        game_of(two_sessions, tmp_path / "n.csv")


@pytest.mark.parametrize("by", [120, -3600])
def test_a_jump_of_the_wall_clock_changes_no_speed(tmp_path, by):
    before, after = (list(session(laps(20), start_t=START_T + shift)) for shift in (0, by))
    game = game_of(write(tmp_path / "r", before[:250], after[250:]))
    assert distances(game) == pytest.approx([50] * 6, rel=0.03)
    assert figures.effort(game.players, game.court).top_m_s < 2.7
    assert game.timeline.duration_s == pytest.approx(20, abs=0.1)
    assert len(shelf.games([tmp_path / "r"], None)) == 1


def test_a_damaged_recording_opens_or_is_refused(tmp_path):
    whole, rng = b"".join(session(laps(2), teams=TEAMS)), np.random.default_rng(0)
    opened = 0
    for _ in range(60):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[rng.integers(len(whole), size=40)] = rng.choice(
            list(b'0123456789e-.,"{}\n\0\xff'), 40
        )
        with suppress(UserError):
            opened += "Game report" in report.render(
                game_of(write(tmp_path / "r", [damaged.tobytes()]))
            )
    assert opened > 40


def test_the_report_opens_alone_and_its_replay_moves_and_names_stay_text(
    browser, two_sessions, tmp_path
):
    name = "</script><img src=x onerror=alert(1)>"
    (tmp_path / "n.csv").write_text(f"id,name\n1,{name}\n2,=1+1\n")
    for command, output in (("report", "r.html"), ("export", "e.csv")):
        done = courtside(
            command, two_sessions, "--names", tmp_path / "n.csv", "--output", tmp_path / output
        )
        assert done.returncode == 0
    with browser.new_context(viewport={"width": 360, "height": 700}) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.goto((tmp_path / "r.html").as_uri())
        expect(page.locator(".person h3").first).to_have_text(name)
        expect(page.locator("#replay .player")).to_have_count(6)
        before = page.locator("#replay .player").first.get_attribute("transform")
        page.locator("#replay input").fill("60")
        expect(page.locator("#replay output")).to_have_text("0:12")
        assert page.locator("#replay .player").first.get_attribute("transform") != before
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert not errors and [url for url in requests if not url.startswith("data:")] == [page.url]
    with (tmp_path / "e.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 6000 and rows[1]["name"] == "'=1+1"
    assert [float(rows[0][key]) for key in ("x_m", "y_m")] == laps(1)[0, 0].tolist()


def test_without_metres_the_report_says_so_and_still_gives_times(tmp_path):
    write(tmp_path / "r", (re.sub(rb'"xy":\[.*?\],', b"", line) for line in session(laps(20))))
    assert courtside("report", tmp_path / "r", "--output", tmp_path / "r.html").returncode == 0
    html = (tmp_path / "r.html").read_text()
    assert "no positions in metres" in html and html.count('class="time">0:20<') == 6
    assert (
        courtside(
            "export", tmp_path / "r", "--format", "kinexon", "--output", tmp_path / "k"
        ).returncode
        == 2
    )


@pytest.mark.parametrize("command", ["report", "export"])
def test_no_output_overwrites_a_recording(two_sessions, command):
    before = two_sessions.read_bytes()
    assert courtside(command, two_sessions, "--output", two_sessions).returncode == 2
    assert two_sessions.read_bytes() == before


def test_replay_publishes_the_same_messages_at_their_pace(broker_url, tmp_path):
    path = write(tmp_path / "r", session(laps(2)), [b'{"topic":"cou'])
    with listening(broker_url) as received:
        assert courtside("replay", path, "--broker", broker_url).returncode == 0
        wait_until(lambda: b"offline" in payloads(received, "cam/status"))
    times = [m.timestamp for m in received if m.topic == "courtside/cam/tracks"]
    assert times[-1] - times[0] == pytest.approx(1.96, abs=0.3)
    whole = write(tmp_path / "w", session(laps(2)))
    assert list(map(json.loads, payloads(received, "tracks"))) == recorded(whole, "tracks")


def test_the_page_lists_games_across_rotated_files_and_offers_their_files(browser, gym, tmp_path):
    places = np.concatenate([laps(30, 5), np.full((2000, 6, 2), np.nan), laps(60, 5)])
    lines = list(session(places, 5, teams=TEAMS, name="hall"))
    for number, part in ((9, lines[:2300]), (10, [lines[1], *lines[2300:]])):
        write(tmp_path / f"hall.{number}.20270101T000000Z.jsonl", part)
    assert distances(game_of(tmp_path, game="2")) == pytest.approx([150] * 6, rel=0.02)
    run = ["run", gym[0], "--realtime", "--broker", "none", "--name", "hall", "--record", tmp_path]
    with serving(*run) as address, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{address}/#games")
        second = page.locator("#shelf li").nth(-2)
        with page.expect_download() as download:
            second.get_by_role("link", name="Metrica").click()
        assert sorted(zipfile.ZipFile(BytesIO(download.value.path().read_bytes())).namelist()) == [
            "away.csv",
            "home.csv",
        ]
        second.get_by_role("link", name="Report").click()
        expect(page.locator("#length")).to_have_text("1:00")
        expect(page.locator("#replay .player")).to_have_count(6)


def test_people_who_come_and_go_are_counted_only_while_in_view(tmp_path):
    places = laps(30)
    places[100:250, :4] = places[400:500, :2] = np.nan
    game = game_of(write(tmp_path / "r", session(places)))
    assert figures.in_view(game, game.players)[[5, 30, 60, 90, 140]].tolist() == [6, 2, 6, 4, 6]


def test_two_cameras_in_one_file_are_not_added_together(tmp_path):
    path = write(tmp_path / "r", session(laps(12), name="n"), session(laps(20), name="s"))
    with pytest.raises(UserError, match="--camera"):
        game_of(path)
    assert [round(game.seconds) for game in shelf.games([path], "s")] == [20]
