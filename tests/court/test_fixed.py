import json

import cv2
import numpy as np
import pytest

from edge import profiles
from edge.config import Config
from edge.court.calibration import Calibration
from edge.court.fixed import FixedCourt
from edge.court.scenery import Scenery
from edge.errors import UserError
from edge.geometry import transform_points
from edge.motion.stabiliser import Stabiliser
from edge.picture import Picture
from edge.projection import Lens
from edge.simulate.scene import Scene, Setup
from tests.support import SIZE, frame_of, projection_of

PLACES = np.array([[-8.0, -5], [8, -5], [0, 0], [-8, 5], [8, 5]])
KNOCK = np.vstack([cv2.getRotationMatrix2D((900, 300), 1.5, 1), [0, 0, 1]]) + np.eye(3, k=2) * 30


@pytest.fixture(scope="module")
def hall():
    scene = Scene(Setup(seed=2, panning=False))
    images, truths = zip(*(scene.render(i / 10) for i in range(30)), strict=True)
    return images, truths[0].court_to_image


@pytest.fixture
def calibration(hall, tmp_path):
    scenery = Scenery.of(Picture.from_rgb(hall[0][0]))
    Calibration(projection_of(hall[1]), 0.1, scenery).save(tmp_path / "c.json")
    return Calibration.load(tmp_path / "c.json")


def watch(calibration, images):
    court, stabiliser = FixedCourt(calibration), Stabiliser()
    frames = (frame_of(image, i + 1, i / 10) for i, image in enumerate(images))
    return [court.update(frame, stabiliser.update(frame, np.zeros((0, 4)))) for frame in frames]


def error_m(view, court_to_image):
    return np.abs(view.projection.to_court(transform_points(court_to_image, PLACES)) - PLACES).max()


@pytest.mark.parametrize("knocked_at", [0, 10])
def test_a_knock_is_reported_once_and_corrected_even_if_the_box_was_off(
    hall, calibration, knocked_at
):
    images, truth = hall
    moved = [cv2.warpPerspective(image, KNOCK, SIZE) for image in images[knocked_at:]]
    views = watch(calibration, [*images[:knocked_at], *moved])
    assert sum(view.camera_moved for view in views) == 1
    assert all(error_m(v, KNOCK @ truth) < 0.25 for v in views[knocked_at:] if v.projection)
    assert views[-1].projection


def test_a_camera_turned_away_gives_no_metres_until_it_is_back(hall, calibration):
    images, truth = hall
    wall = cv2.resize(np.random.default_rng(0).integers(0, 255, (72, 128, 3), np.uint8), SIZE)
    views = watch(calibration, [*images[:10], *[wall] * 20, *images[10:]])
    assert sum(view.camera_moved for view in views) == 1
    assert not any(view.projection for view in views[10:30])
    assert error_m(views[-1], truth) < 1e-6


def test_play_and_dimmed_lights_are_no_knock(hall, calibration):
    views = watch(calibration, [*hall[0], *(image // 2 for image in hall[0][::-1])])
    assert not any(view.camera_moved for view in views)
    assert error_m(views[-1], hall[1]) < 1e-6


def test_another_resolution_works_and_another_aspect_ratio_is_refused(hall, calibration):
    (view,) = watch(calibration, [cv2.resize(hall[0][5], (640, 360), interpolation=cv2.INTER_AREA)])
    assert not view.camera_moved
    assert error_m(view, np.diag([0.5, 0.5, 1]) @ hall[1]) < 1e-6
    with pytest.raises(UserError, match="aspect ratio"):
        watch(calibration, [hall[0][0][:, :960]])


def test_a_file_with_only_the_documented_keys_opens_whatever_its_matrixs_sign(tmp_path, hall):
    file = {"version": 1, "image_size": SIZE, "court": "fiba", "lens": None, "error_m": 0}
    file["image_to_court"] = (-3 * np.linalg.inv(hall[1])).tolist()
    (tmp_path / "c.json").write_text(json.dumps(file))
    assert error_m(watch(Calibration.load(tmp_path / "c.json"), hall[0][:3])[-1], hall[1]) < 1e-6


def test_a_damaged_file_opens_or_is_refused(calibration, tmp_path):
    whole, rng, refused = (tmp_path / "c.json").read_bytes(), np.random.default_rng(0), 0
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[rng.integers(600)] = rng.integers(256)
        (tmp_path / "d.json").write_bytes(damaged)
        try:
            Calibration.load(tmp_path / "d.json")
        except UserError:
            refused += 1
    assert refused > 150


def test_a_zoom_through_a_curved_lens_is_corrected(hall):
    images, truth = hall
    bent = projection_of(truth, lens=Lens((640, 360), 734, -0.4))
    rays = bent.undistort(np.dstack(np.meshgrid(np.arange(1280), np.arange(720))) + 0.5) - 0.5
    first, later = (
        cv2.remap(images[i], rays.astype(np.float32), None, cv2.INTER_LINEAR) for i in (0, 5)
    )
    zoom = cv2.getRotationMatrix2D((640, 360), 0, 1.08)
    (view,) = watch(
        Calibration(bent, 0, Scenery.of(Picture.from_rgb(first))),
        [cv2.warpAffine(later, zoom, SIZE)],
    )
    seen = bent.to_image(PLACES) @ zoom[:, :2].T + zoom[:, 2]
    assert view.camera_moved and np.abs(view.projection.to_court(seen) - PLACES).max() < 0.2


def test_a_calibrated_camera_that_fades_in_is_not_taken_for_a_replay(hall, calibration):
    pipeline = profiles.build(Config(threads=1), calibration)
    images = [np.zeros_like(hall[0][0])] * 8 + list(hall[0][:12])
    *_, last = (pipeline.step(frame_of(image, i + 1, i / 10), 2) for i, image in enumerate(images))
    assert len(last.ids) > 7 and last.court.fixed
