import subprocess
import sys

import pytest

from tests.support import ROOT, command, courtside, write_sequence

EXAMPLE = ROOT / "examples/subscriber.py"


@pytest.fixture
def camera(broker_url, tmp_path):
    arguments = [
        "run",
        *write_sequence(tmp_path / "s", 600),
        "--realtime",
        "--name",
        "gym",
        "--broker",
        broker_url,
    ]
    with subprocess.Popen(command(*arguments)) as run:
        yield broker_url
        run.terminate()


def first_line(arguments):
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as subscriber:
        line = subscriber.stdout.readline()
        subscriber.terminate()
    return line


def test_the_example_prints_tracks_in_ten_lines(camera):
    assert len([line for line in EXAMPLE.read_text().splitlines() if line]) <= 10
    assert first_line([sys.executable, EXAMPLE, camera.rsplit(":", 1)[1]]).startswith(
        "[{'id': 1, 'box': ["
    )


def test_watch_shows_positions(camera):
    line = first_line(command("watch", "--broker", camera, "--seconds", 20))
    assert line.startswith("gym frame ")
    assert "2 tracks #1@" in line


def test_the_demo_ends_by_itself_having_received_every_frame(broker_url):
    done = courtside("demo", "--seconds", 1, "--broker", broker_url, "--name", "demo")
    assert done.returncode == 0
    assert done.stdout.startswith(
        'courtside/demo/tracks {"v":1,"seq":1,"frame":1,"t":0.0,"tracks":[{"id":1,'
    )
    assert "received all 25 messages" in done.stderr


def test_help_loads_nothing_heavy():
    code = "import sys, edge.cli; print({'numpy', 'cv2', 'av'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
