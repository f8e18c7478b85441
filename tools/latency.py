"""`--realtime` on one core, as a subscriber sees it: rate, delay, memory and time to start."""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from edge.publish.address import Address
from edge.review.subscriber import Inbox
from tools.footage import footage
from tools.mosquitto import mosquitto


def measure(video: Path, busy: bool) -> str:
    arrivals: list[tuple[float, bytes]] = []

    pinned = ["taskset", "-c", str(max(os.sched_getaffinity(0))), sys.executable]
    with ExitStack() as stack:
        broker = stack.enter_context(mosquitto())
        inbox = stack.enter_context(closing(Inbox(Address.parse(broker.url), "+")))
        inbox.connection.open()
        if busy:
            stack.callback(
                stack.enter_context(subprocess.Popen([*pinned, "-c", "while True: pass"])).kill
            )
        started = time.time()
        run = subprocess.Popen(
            [*pinned, "-m", "edge", "run", video, "--realtime", "--broker", broker.url],
            stderr=subprocess.DEVNULL,
        )
        while (letter := inbox.take(10)) and letter.payload != b"offline":
            if letter.kind == "tracks":
                arrivals.append((time.time(), letter.payload))
        peak_mb = os.wait4(run.pid, 0)[2].ru_maxrss * 1024 / 1e6
    delays_ms = [1000 * (arrived - json.loads(payload)["t"]) for arrived, payload in arrivals]
    rate = (len(arrivals) - 1) / (arrivals[-1][0] - arrivals[0][0])
    delay_ms, first_s = np.percentile(delays_ms, 95), arrivals[0][0] - started
    return f"{rate:.1f} | {delay_ms:.0f} | {peak_mb:.0f} | {first_s:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path, nargs="?", help="default: the 1080p benchmark footage")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    video = arguments.video or footage("1080p", arguments.data)
    print(
        "| core | messages a second | delay, 95th percentile (ms) | peak memory (MB) | first "
        "message (s) |\n" + "|---" * 5 + "|"
    )
    for name, busy in (("to itself", False), ("shared with a busy process", True)):
        print(f"| {name} | {measure(video, busy)} |", flush=True)


if __name__ == "__main__":
    main()
