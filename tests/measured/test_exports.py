"""The exports, loaded by the libraries that analysts use."""

import numpy as np
import pytest
from floodlight.io.kinexon import read_position_data_csv
from floodlight.models.kinematics import DistanceModel
from kloppy import metrica

from edge.publish import recordings
from edge.review.after import figures
from edge.review.after.game import read_game
from tests.support import courtside
from tools.recorded import session, write

SECONDS = 130


@pytest.fixture(params=[7, 30])
def recording(request, tmp_path):
    """With noise, and one player who comes on late. Also each player's distance in the report."""
    fps, rng = request.param, np.random.default_rng(0)
    times = np.arange(SECONDS * fps)[:, None, None] / fps
    places = (12, 6) * np.sin(rng.uniform(0.1, 0.4, (4, 2)) * times + rng.uniform(0, 6, (4, 2)))
    places[: 20 * fps, 3] = np.nan
    path = write(
        tmp_path / "r", session(places + rng.normal(0, 0.1, places.shape), fps, teams="aabb")
    )
    game = read_game(recordings.read([recordings.Part(path)]))
    return path, [figures.effort([player], game.court).distance_m for player in game.players]


def test_floodlight_gets_the_reports_distances_from_kinexon(recording, tmp_path):
    path, expected = recording
    assert (
        courtside("export", path, "--format", "kinexon", "--output", tmp_path / "k.csv").returncode
        == 0
    )
    found = []
    for team in read_position_data_csv(tmp_path / "k.csv"):
        assert len(team) / team.framerate == pytest.approx(SECONDS, abs=0.3)
        model = DistanceModel()
        model.fit(team)
        found += np.nansum(model.distance_covered().property, axis=0).tolist()
    assert sorted(found) == pytest.approx(sorted(expected), rel=0.01)


def test_kloppy_gets_the_reports_distances_from_metrica(recording, tmp_path):
    path, expected = recording
    assert (
        courtside("export", path, "--format", "metrica", "--output", tmp_path / "m").returncode == 0
    )
    data = metrica.load_tracking_csv(str(tmp_path / "m/home.csv"), str(tmp_path / "m/away.csv"))
    assert data.frames[-1].timestamp.total_seconds() == pytest.approx(SECONDS, abs=0.3)
    found = []
    for player in (player for team in data.metadata.teams for player in team.players):
        points = (frame.players_coordinates.get(player) for frame in data.frames)
        places = np.array([(point.x, point.y) for point in points if point]) * (28, 15)
        found.append(np.nansum(np.linalg.norm(np.diff(places, axis=0), axis=1)))
    assert found == pytest.approx(expected, rel=0.01)
