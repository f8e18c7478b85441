"""Wall time and peak memory of every command, as users call it, on a small and a large input."""

import argparse
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tools.evaluate import sequences
from tools.recorded import long_game
from tools.score_fusion import record_pitch

QUIET = ("--broker", "none")
Line = tuple[object, ...]


def timed(line: Line) -> tuple[float, float]:
    started_s, quiet = time.monotonic(), subprocess.DEVNULL
    process = subprocess.Popen(
        [sys.executable, "-m", "edge", *map(str, line)], stdout=quiet, stderr=quiet
    )
    peak_mb = 0.0
    while process.poll() is None:  # the kernel would count this process's memory as the child's
        with suppress(OSError, TypeError):
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak_mb = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6  # type: ignore[index]
        time.sleep(0.01)
    if process.returncode:
        raise SystemExit(f"This failed: courtside {' '.join(map(str, line))}")
    return time.monotonic() - started_s, peak_mb


def lines(data: Path, work: Path) -> Iterator[tuple[str, str, Line]]:
    small, large = data / "clips/gym-club-360p.mp4", data / "pitch-2cam/left/video.mp4"
    yield "--help", "", ("--help",)
    yield (
        "calibrate",
        "720p broadcast",
        ("calibrate", data / "clips/nba-bucks-suns-720p-10fps.mp4", "--output", work / "a.json"),
    )
    points = ("--points", large.with_name("court_points.csv"), "--output", work / "c.json")
    yield "calibrate --points", "3072x1728, 38 points", ("calibrate", large, *points)
    for profile in ("live", "fixed"):
        run = ("--profile", profile, *QUIET)
        yield f"run --profile {profile}", "a 360p gym clip", ("run", small, *run)
        yield (
            f"run --profile {profile}",
            "10 s of 3072x1728 football",
            ("run", large, "--calibration", work / "c.json", *run),
        )
    yield "doctor", "3072x1728", ("doctor", large, *QUIET)
    cameras = [record_pitch(camera, work, True) for camera in sequences(data / "pitch-6cam")]
    yield "fuse", "6 cameras, 50 s", ("fuse", *cameras, *QUIET)
    for name, hours in (("1 minute", 1 / 60), ("2 hours", 2), ("20 hours", 20)):
        recording = long_game(work / f"{hours:.2f}.jsonl", hours)
        yield "report", name, ("report", recording, "--output", work / "r.html")
        if hours <= 2:
            for kind in ("csv", "kinexon", "metrica"):
                yield (
                    f"export --format {kind}",
                    name,
                    ("export", recording, "--format", kind, "--output", work / kind),
                )
            yield "games", name, ("games", recording)
            yield "replay, as fast as it goes", name, ("replay", recording, "--speed", 1e9, *QUIET)
        recording.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--work", type=Path, default=Path("build/timing"))
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    print("| command | input | seconds | peak MB |\n|---|---|---|---|")
    for command, given, line in lines(arguments.data, arguments.work):
        print("| `{}` | {} | {:.2f} | {:.0f} |".format(command, given, *timed(line)), flush=True)


if __name__ == "__main__":
    main()
