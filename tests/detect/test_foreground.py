import cv2
import numpy as np
import pytest

from edge.detect.background import median
from edge.detect.blobs import BlobDetector
from edge.detect.foreground import Segmenter, rosin_threshold
from edge.values import CourtView
from tests.support import frame_of, shared
from tools.score_foreground import f_measure, labelled

FLOOR = cv2.resize(np.random.default_rng(0).integers(90, 130, (12, 16, 3), np.uint8), (320, 240))


def scene(xs, light=1.0, seed=0):
    image, mask = FLOOR.copy(), np.zeros((240, 320), bool)
    for x in xs:
        image[100:160, x : x + 20], mask[100:160, x : x + 20] = (220, 40, 40), True
    noise = np.random.default_rng(seed).normal(0, 1.5, image.shape)
    return (image * light + noise).clip(0, 255).astype(np.uint8), mask


def overlaps(script, seconds, fps=10):
    segmenter = Segmenter()
    for i in range(seconds * fps):
        image, truth = scene(*script(i / fps), seed=i % 7)
        found = segmenter.apply(image, i / fps) > 0
        yield (found & truth).sum() / max((found | truth).sum(), 1)


def pacing(t):
    return int(150 + 120 * np.sin(t))


@pytest.mark.parametrize("count", [1, 3, 7])
def test_the_sorting_network_gives_the_median(count):
    images = list(np.random.default_rng(count).integers(0, 255, (count, 9, 9, 3), np.uint8))
    assert np.array_equal(median(images), np.median(images, axis=0))


def test_rosins_threshold_is_the_corner_of_the_histogram():
    assert rosin_threshold(np.array([50, 100, 70, 40, 10, 8, 7, 5, 4, 3, 2, 1])) == 4


def test_it_starts_with_someone_in_view_and_leaves_no_ghost():
    assert min(list(overlaps(lambda t: ([pacing(t)],), 12))[10:]) > 0.85


def test_someone_who_stands_still_for_half_a_minute_stays():
    assert min(list(overlaps(lambda t: ([pacing(min(t, 2))],), 32))[10:]) > 0.85


@pytest.mark.parametrize("light", [0.5, 0.85, 1.4])
def test_it_recovers_within_two_seconds_when_the_lights_change(light):
    assert min(list(overlaps(lambda t: ([pacing(t)], light if t > 9 else 1), 14))[110:]) > 0.85


@pytest.mark.parametrize(("name", "least"), [("pedestrians", 0.92), ("highway", 0.90)])
def test_real_masks(name, least):
    assert f_measure(labelled(shared(f"data/foreground/{name}")), Segmenter().apply) > least


def test_two_people_joined_by_their_shadow_are_two_boxes():
    detector, floor = BlobDetector(), scene([])[0]
    image = scene([100, 140])[0]
    image[152:160, 90:200] //= 2
    for number, picture in enumerate((floor, image), 1):
        found = detector.detect(frame_of(picture, number, number / 25), CourtView(), None, 0)
    assert np.allclose(found.people.boxes_px, [(100, 100, 120, 160), (140, 100, 160, 160)], atol=5)
