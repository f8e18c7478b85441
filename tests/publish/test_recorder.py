import shutil
import time
from contextlib import closing

from edge.publish import recorder as module
from edge.publish import recordings
from edge.publish.recorder import Recorder
from tests.support import courtside, listening, payloads, wait_until, write_sequence


def record(folder, lines, quota_gb=1.0, name="cam"):
    with closing(Recorder(folder, name, quota_gb, live=False)) as recorder:
        recorder.write(f"courtside/{name}/info", "first")
        for number in lines:
            recorder.write(f"courtside/{name}/tracks", [number, "x" * 500])


def test_a_folder_rotates_by_size_under_its_quota_and_touches_nothing_else(tmp_path):
    (tmp_path / "mine.jsonl").write_text("keep")
    record(tmp_path, range(3), name="cam-2")
    record(tmp_path, range(1000), quota_gb=0.0001)
    files = recordings.by_name([tmp_path])
    assert 80_000 < sum(file.stat().st_size for file in files["cam"]) <= 100_000
    assert all(b'"first"' in file.read_bytes()[:60] for file in files["cam"])
    kept = [
        int(line.split(b"[")[1].split(b",")[0])
        for f in files["cam"]
        for line in f.read_bytes().splitlines()[1:]
    ]
    assert kept == list(range(kept[0], 1000))
    assert len(files["cam-2"]) == 1 and (tmp_path / "mine.jsonl").read_text() == "keep"


def test_it_rotates_by_time_and_a_restart_never_reuses_a_name(tmp_path, monkeypatch):
    record(tmp_path, range(2))
    record(tmp_path, range(2))
    assert len(list(tmp_path.iterdir())) == 2
    monkeypatch.setattr(module, "ROTATE_S", 0)
    record(tmp_path, range(2))
    assert len(list(tmp_path.iterdir())) == 5


def test_a_line_is_synced_to_the_disk_within_a_second(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr("os.fsync", lambda _: synced.append((tmp_path / "r").stat().st_size))
    with closing(Recorder(tmp_path / "r", "cam", 1, live=True)) as recorder:
        recorder.write("courtside/cam/tracks", 1)
        wait_until(lambda: any(synced), 1)


def test_recording_stops_before_the_disk_is_full_and_resumes_when_there_is_room(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(module, "RETRY_S", 0.1)
    monkeypatch.setattr(module, "RESERVE_BYTES", 2 * shutil.disk_usage(tmp_path).total)
    with closing(Recorder(tmp_path, "cam", 1, live=True)) as recorder:
        recorder.write("courtside/cam/info", "first")
        wait_until(lambda: recorder.trouble == "the disk is full")
        monkeypatch.setattr(module, "RESERVE_BYTES", 0)
        time.sleep(0.15)
        recorder.write("courtside/cam/tracks", 1)
        wait_until(lambda: recorder.trouble is None)
    assert next(tmp_path.iterdir()).read_bytes().count(b"\n") == 2


def test_on_a_full_disk_tracking_goes_on_and_says_so(mosquitto, tmp_path):
    with mosquitto() as broker, listening(broker.url) as received:
        done = courtside(
            "run",
            *write_sequence(tmp_path / "s", 25),
            "--realtime",
            "--broker",
            broker.url,
            "--record",
            "/dev/full",
        )
    assert done.returncode == 0 and done.stderr.count("Recording has stopped") == 1
    assert len(payloads(received, "tracks")) > 20
    assert b"recording-stopped" in b"".join(payloads(received, "events"))
    assert b"not-recording" in payloads(received, "health")[-1]


def test_a_lower_quota_makes_room_on_a_full_disk(tmp_path, monkeypatch):
    record(tmp_path, range(1000))
    monkeypatch.setattr(module, "RESERVE_BYTES", 2 * shutil.disk_usage(tmp_path).total)
    record(tmp_path, range(1), quota_gb=0.0001)
    assert not list(tmp_path.iterdir())
