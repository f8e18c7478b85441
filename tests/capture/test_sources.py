import time
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from edge.capture.handover import Newest, read_ahead
from edge.capture.opening import open_source
from edge.config import Config
from edge.errors import UserError
from edge.values import Frame
from tests.support import write_video


def marked(width=160, height=96):
    """Grey, with a red top-left quarter."""
    image = np.full((height, width, 3), 100, np.uint8)
    image[: height // 2, : width // 2] = (255, 0, 0)
    return image


def frames(path, **options):
    return list(open_source(str(path), **options).frames)


def quarters(frame):
    return frame.picture.rgb(frame.picture.whole, (8, 8))[1::5, 1::5].reshape(4, 3).astype(int)


def red_quarter(frame):
    colours = quarters(frame)
    (red,) = np.flatnonzero(abs(colours - (255, 0, 0)).max(axis=1) < 12)
    assert abs(np.delete(colours, red, axis=0) - 100).max() < 6
    return red


def test_times_are_the_files_own_and_start_from_zero(tmp_path):
    video = write_video(tmp_path / "é 100%d.mkv", [marked()] * 4, times_ms=[5000, 5040, 5300, 5310])
    assert [(f.number, round(f.time_s, 3)) for f in frames(video)] == [
        (1, 0),
        (2, 0.04),
        (3, 0.3),
        (4, 0.31),
    ]


def test_time_goes_on_across_a_splice(tmp_path):
    part = write_video(tmp_path / "part.ts", [marked()] * 5).read_bytes()
    (tmp_path / "twice.ts").write_bytes(part * 2)
    assert [f.time_s for f in frames(tmp_path / "twice.ts")] == pytest.approx(np.arange(10) / 10)


@pytest.mark.parametrize("pixels", ["yuv420p", "yuvj420p", "yuv422p", "yuv444p", "yuv420p10le"])
def test_every_pixel_format_gives_the_same_colours(tmp_path, pixels):
    video = write_video(
        tmp_path / "v.mkv", [marked()], prepare=lambda stream: setattr(stream, "pix_fmt", pixels)
    )
    assert red_quarter(frames(video)[0]) == 0


def test_interlaced_video_shows_one_field(tmp_path):
    combed = np.zeros((96, 160, 3), np.uint8)
    combed[::2] = 200
    (frame,) = frames(write_video(tmp_path / "v.mkv", [combed], flags="+ildct+ilme"))
    assert frame.size_px == (160, 96)
    assert abs(quarters(frame) - 200).max() < 6


def test_a_phones_rotation_is_applied(tmp_path):
    video = write_video(
        tmp_path / "v.mp4", [marked()], prepare=lambda stream: stream.set_display_rotation(-90)
    )
    (frame,) = frames(video)
    assert (frame.size_px, red_quarter(frame)) == ((96, 160), 1)


def test_wide_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    assert frames(write_video(tmp_path / "v.mp4", [marked()], prepare=widen))[0].size_px == (
        240,
        96,
    )


def test_images_play_in_counting_order_whatever_their_kind(tmp_path, caplog):
    for name, width in (("f10.PNG", 163), ("F2.jpg", 162), ("f1.bmp", 161)):
        cv2.imwrite(str(tmp_path / name), marked(width, 97)[..., ::-1])
    (tmp_path / "f3.jpg").write_bytes(b"damaged")
    (tmp_path / "._f1.jpg").write_bytes(b"a Mac's litter")
    read = frames(tmp_path, config=Config(fps=4))
    assert [(f.number, f.time_s, f.size_px[0], red_quarter(f)) for f in read] == [
        (1, 0, 161, 0),
        (2, 0.25, 162, 0),
        (4, 0.75, 163, 0),
    ]
    assert "f3.jpg. It is damaged" in caplog.text


def test_a_motchallenge_folder_sets_the_rate(tmp_path):
    (tmp_path / "seqinfo.ini").write_bytes(b"\xef\xbb\xbf[Sequence]\r\nFRAMERATE = 12,5\r\n")
    (tmp_path / "img1").mkdir()
    for name in ("000001.jpg", "000003.jpg"):
        cv2.imwrite(str(tmp_path / "img1" / name), marked())
    assert [(f.number, f.time_s) for f in frames(tmp_path)] == [(1, 0), (3, 0.16)]


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_truncated_video_gives_what_there_is_and_says_so(tmp_path, caplog, suffix):
    noise = list(np.random.default_rng(0).integers(0, 255, (40, 96, 160, 3), np.uint8))
    video = write_video(
        tmp_path / f"v.{suffix}", noise, container_options={"movflags": "faststart"}
    )
    assert len(frames(video)) == 40
    assert "truncated" not in caplog.text
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    assert 15 < len(frames(video)) < 25
    assert "truncated" in caplog.text


def test_sound_alone_is_not_video(tmp_path):
    with av.open(str(tmp_path / "a.wav"), "w") as container:
        stream = container.add_stream("pcm_s16le", 8000, layout="mono")
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), "s16", "mono")
        sound.sample_rate = 8000
        container.mux(stream.encode(sound))
    with pytest.raises(UserError, match="holds no video"):
        frames(tmp_path / "a.wav")


def counted(count, fps=100):
    return (Frame(i + 1, i / fps, (64, 64), None) for i in range(count))


def test_reading_ahead_keeps_every_frame_in_order():
    assert [f.number for f in read_ahead(counted(50))] == list(range(1, 51))


def test_a_slow_reader_of_a_live_source_gets_the_newest_frame():
    numbers = []
    for frame in Newest(counted(60)):
        numbers.append(frame.number)
        time.sleep(0.15)
    assert numbers == sorted(set(numbers))
    assert len(numbers) < 15
    assert numbers[-1] == 60


@pytest.mark.parametrize("handover", [read_ahead, Newest])
def test_a_failure_in_the_capture_thread_reaches_the_loop(handover):
    def failing():
        yield from counted(2)
        raise UserError("broken")

    with pytest.raises(UserError, match="broken"):
        list(handover(failing()))


def test_an_avi_with_reordered_frames_keeps_its_length(tmp_path):
    images = [np.roll(marked(), i, axis=1) for i in range(30)]
    video = write_video(tmp_path / "v.avi", images, preset="fast", bf="3", tick=Fraction(1, 10))
    assert [f.time_s for f in frames(video)] == pytest.approx(np.arange(30) / 10)


def test_lost_packets_shift_neither_numbers_nor_times(tmp_path, caplog):
    noise = list(np.random.default_rng(0).integers(0, 255, (60, 96, 160, 3), np.uint8))
    video = write_video(tmp_path / "v.ts", noise, preset="fast", bf="2", g="10")
    whole, packets = video.read_bytes(), video.stat().st_size // 188
    video.write_bytes(whole[: packets // 3 * 188] + whole[packets // 2 * 188 :])
    last = frames(video)[-1]
    assert (last.number, last.time_s) == pytest.approx((60, 5.9))
    assert "damaged" in caplog.text


def test_a_truncated_matroska_file_with_sound_is_noticed(tmp_path, caplog):
    noise = list(np.random.default_rng(0).integers(0, 255, (40, 96, 160, 3), np.uint8))
    video = write_video(
        tmp_path / "v.mkv", noise, prepare=lambda s: s.container.add_stream("aac", 8000)
    )
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    frames(video)
    assert "truncated" in caplog.text
