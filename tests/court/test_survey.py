import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge.court.calibration import Calibration
from edge.court.points import read_points
from edge.court.survey import any_court, survey
from edge.errors import UserError
from edge.fuse.witness import Witness
from edge.layouts import COURTS, FIBA
from edge.projection import Lens, upright_px
from edge.simulate.camera import Camera
from tests.support import SIZE, courtside, projection_of, shared

LANDMARKS = np.array(list(FIBA.landmarks().values()))


def view(seed, k1=0.0):
    rng = np.random.default_rng(seed)
    camera = Camera(
        (rng.uniform(-6, 6), rng.uniform(17, 25), rng.uniform(6, 12)), (0, 0, 0), 750, SIZE
    )
    return camera, projection_of(
        camera.court_to_image, lens=Lens((640, 360), 734, k1) if k1 else None
    )


def clicks(truth, places=LANDMARKS, noise=0.5):
    pixels = truth.to_image(places) + np.random.default_rng(0).normal(0, noise, places.shape)
    return np.hstack([pixels, places])[truth.shows(pixels)]


def fit(points):
    names = [f"row {i}" for i in range(len(points))]
    return survey(points, names, SIZE, any_court(points[:, 2:], (105, 68)))


def worst_error(found, truth):
    return np.abs(found.to_court(truth.to_image(LANDMARKS * 0.8)) - LANDMARKS * 0.8).max()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("k1", [0, -0.35])
def test_clicks_give_the_floor_and_a_lens_only_if_there_is_one(seed, k1):
    _, truth = view(seed, k1)
    found = fit(clicks(truth))
    assert worst_error(found.projection, truth) < 0.15
    assert (found.projection.lens is not None) == bool(k1)
    assert (found.projection.court, found.misclicks) == (FIBA, {})
    assert 0.01 < found.error_m < 0.15


@pytest.mark.parametrize("seed", range(5))
def test_a_projection_returns_to_its_pixels_and_knows_how_tall_a_metre_is(seed):
    camera, bent = view(seed, -0.3)
    pixels = np.random.default_rng(seed).uniform((100, 330), (1180, 700), (50, 2))
    assert np.allclose(bent.to_image(bent.to_court(pixels)), pixels, atol=0.05)
    assert np.allclose(bent.resized((640, 360)).to_court(pixels / 2), bent.to_court(pixels))
    feet, heads = (camera.project(np.insert(LANDMARKS / 2, 2, z, axis=1))[0] for z in (0, 1))
    metre_px = upright_px(replace(bent, lens=None).linearised(feet)[1])
    assert np.allclose(metre_px, (feet - heads)[:, 1], rtol=0.12)


def test_the_view_is_the_part_of_the_court_in_the_picture():
    witness = Witness(0, 0)
    camera = Camera((0, 20, 9), (9, 0, 0), 1600, SIZE)
    witness.view_m = projection_of(camera.court_to_image).view_m()
    assert witness.covers(np.array([[9.0, 0], [-9, 0], [16, 0]])).tolist() == [True, False, False]


def test_points_on_lines_alone_are_enough():
    _, truth = view(1)
    along = np.linspace(-6, 6, 3)
    points = clicks(
        truth,
        np.array(
            [(x, y) for x in (-8.2, 8.2) for y in along]
            + [(x, y) for y in (-7.5, 7.5) for x in along]
        ),
    )
    points[:6, 3] = points[6:, 2] = np.nan
    assert worst_error(fit(points).projection, truth) < 0.25


def test_a_misclick_and_a_swapped_pair_are_named_and_left_out():
    _, truth = view(2, -0.3)
    points = clicks(truth)
    points[3, :2] += (25, -20)
    points[[6, 12], 2:] = points[[12, 6], 2:]
    found = fit(points)
    assert set(found.misclicks) == {3, 6, 12}
    assert worst_error(found.projection, truth) < 0.15


@pytest.mark.parametrize(
    ("places", "reason"),
    [
        ([(0, 0), (5, 1), (-3, 4)], "Too few"),
        ([(x, 2) for x in range(-9, 10, 3)], "collinear"),
        ([(x, x / 2) for x in range(-9, 10, 3)] + [(0, 6)], "collinear"),
        ([(1, 1)] * 5, "collinear"),
    ],
)
def test_points_that_fix_no_floor_are_refused(places, reason):
    with pytest.raises(UserError, match=reason):
        fit(clicks(view(0)[1], np.array(places, float)))


def test_the_users_own_axes_are_kept_and_the_court_is_found_in_them():
    points = clicks(view(0)[1])
    points[:, 2:] = points[:, 2:] * (-1, 1) + (14, 7.5)
    projection = fit(points).projection
    assert projection.centre_m == (14, 7.5)
    assert np.allclose(projection.to_court(points[:, :2]), points[:, 2:], atol=0.2)


@pytest.mark.parametrize("court", COURTS.values(), ids=COURTS)
def test_every_landmark_but_the_spots_lies_on_a_line(court):
    lines = [line.astype(np.float32) for line in court.lines()]
    for name, point in court.landmarks().items():
        distance = min(abs(cv2.pointPolygonTest(line, point, True)) for line in lines)
        assert distance < 0.02 or "spot" in name


@pytest.mark.parametrize(
    "text",
    [
        "u_px,v_px,x_m,y_m\n10.5,20,-3.5,\n",
        '\ufeffHall 1\r\n\r\nU_PX; V_PX ;X_m;Y_m\r\n10,5;20;"-3,5";\r\n;;;\r\n',
        "note\tx (m)\ty (m)\tu (px)\tv (px)\nleft, far\t\u22123.5\t\t10.5\t20\n",
        'u_px,v_px,x_m,y_m,\n"10,5",20,"-3,5"\n',
    ],
)
def test_the_file_opens_as_a_spreadsheet_saves_it(tmp_path, text):
    (tmp_path / "p.csv").write_bytes(text.encode())
    np.testing.assert_equal(read_points(tmp_path / "p.csv")[0], [[10.5, 20, -3.5, np.nan]])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1,2,3,4\n", "no header"),
        ("u_px,v_px,x_m,y_m\n1,2,,\n", "line 2"),
        ("u_px,v_px,x_m,y_m\n1,2,far,4\n", "line 2"),
        ("u_px,v_px,x_m,y_m\n1,5,2,5,3,4\n", "decimal commas"),
    ],
)
def test_an_unclear_file_is_refused_with_the_cause(tmp_path, text, said):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(UserError, match=said):
        read_points(tmp_path / "p.csv")


def test_a_real_fisheye_is_calibrated_from_its_points(tmp_path):
    camera, output = shared("data/gym/cam13"), tmp_path / "c.json"
    done = courtside(
        "calibrate", camera, "--points", camera / "court_points.csv", "--output", output
    )
    file = json.loads(output.read_text())
    assert (done.returncode, done.stderr, file["court"]) == (0, "", "fiba")
    assert file["error_m"] < 0.15 and file["lens"]["k1"] < -0.3
    points = read_points(camera / "court_points.csv")[0]
    found = Calibration.load(output).projection.to_court(points[:, :2])
    assert np.allclose(found, points[:, 2:], atol=0.25)


@pytest.mark.parametrize("lines", [(2, 9, 14, 16, 17), (2, 9, 10, 15, 20)])
def test_five_true_clicks_do_not_pass_for_a_fisheyes_calibration(lines):
    points, names = read_points(shared("data/gym/cam13/court_points.csv"))
    with pytest.raises(UserError, match=r"eight or more|too close"):
        survey(points[np.subtract(lines, 2)], names, (1920, 1080), [FIBA])


def test_four_corners_serve_but_four_points_in_a_huddle_do_not():
    _, truth = view(0)
    assert fit(clicks(truth, FIBA.outline()[:4] * 0.8)).error_m is None
    with pytest.raises(UserError, match="too close"):
        fit(clicks(truth, FIBA.outline()[:4] * 0.08 + (8, 0)))


def test_an_origin_on_the_baseline_is_found_and_swapped_axes_are_refused():
    points = clicks(view(0)[1])
    assert fit(np.add(points, (0, 0, 14, 0))).projection.centre_m == (14, 0)
    with pytest.raises(UserError, match="along its length"):
        fit(points[:, [0, 1, 3, 2]])
