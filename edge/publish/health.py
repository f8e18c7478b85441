"""How the loop and the machine are doing."""

import time
from pathlib import Path

import psutil

from edge.publish.messages import Health
from edge.values import Frame

PERIOD_S = 2.0
THERMOMETER = Path("/sys/class/thermal/thermal_zone0/temp")


def _temperature_c() -> float | None:
    try:
        return round(int(THERMOMETER.read_text()) / 1000, 1)
    except (OSError, ValueError):
        return None


class HealthMeter:
    def __init__(self) -> None:
        self._since_s = self._last_s = time.monotonic()
        self._latencies_s: list[float] = []
        self._last_number = self._dropped_frames = 0

    def count(self, frame: Frame) -> None:
        now_s = time.monotonic()
        self._latencies_s.append(now_s - (frame.captured_s or self._last_s))
        self._dropped_frames += frame.number - self._last_number - 1
        self._last_s, self._last_number = now_s, frame.number

    @property
    def due(self) -> bool:
        return self._last_s - self._since_s >= PERIOD_S

    def report(self, dropped_messages: int, budget: float | None) -> Health:
        latencies, self._latencies_s = sorted(self._latencies_s), []
        elapsed_s, self._since_s = self._last_s - self._since_s, self._last_s
        return Health(
            fps=round(len(latencies) / elapsed_s, 1),
            latency_ms=round(1000 * latencies[int(0.95 * len(latencies))], 1),
            dropped_frames=self._dropped_frames,
            dropped_messages=dropped_messages,
            budget=budget and round(budget, 2),
            temperature_c=_temperature_c(),
            memory_mb=round(psutil.Process().memory_info().rss / 1e6, 1),
        )
