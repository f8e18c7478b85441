"""How the loop and the machine are doing."""

import time
from collections import deque
from pathlib import Path

import psutil

from edge.publish.messages import Health, Throttling

PERIOD_S = 2.0
THERMOMETER = Path("/sys/class/thermal/thermal_zone0/temp")
PI_THROTTLING = Path("/sys/devices/platform/soc/soc:firmware/get_throttled")
PI_BITS: tuple[Throttling, ...] = ("under-voltage", "frequency-capped", "hot", "hot")
SENSORS, COOLERS = Path("/sys/class/hwmon"), Path("/sys/class/thermal")
PI_SLOWS_C = 80


def _text(path: Path) -> str:
    try:
        return path.read_text().strip()
    except (OSError, TypeError):  # a sensor that is asleep gives the second
        return ""


def temperature_c() -> float | None:
    text = _text(THERMOMETER)
    return round(int(text) / 1000, 1) if text.lstrip("-").isdigit() else None


def throttling() -> list[Throttling]:
    """What is slowing the board now: by a Pi 4's firmware, a Pi 5's sensors or Linux's coolers."""
    bits = int(_text(PI_THROTTLING) or "0", 16)
    causes = {cause for bit, cause in enumerate(PI_BITS) if bits >> bit & 1}
    for sensor in SENSORS.glob("hwmon*"):
        if _text(sensor / "name") == "rpi_volt":
            if _text(sensor / "in0_lcrit_alarm") == "1":
                causes.add("under-voltage")
            if (temperature_c() or 0) >= PI_SLOWS_C:
                causes.add("hot")
    for cooler in COOLERS.glob("cooling_device*"):
        if "cpufreq" in _text(cooler / "type") and _text(cooler / "cur_state") not in ("", "0"):
            causes.add("hot")
    return sorted(causes)


class HealthMeter:
    def __init__(self) -> None:
        self._since_s = self._last_s = time.monotonic()
        self._latencies_s: deque[float] = deque(maxlen=100_000)

    def count(self, captured_s: float | None) -> None:
        now_s = time.monotonic()
        self._latencies_s.append(now_s - (captured_s or self._last_s))
        self._last_s = now_s

    @property
    def due(self) -> bool:
        return time.monotonic() - self._since_s >= PERIOD_S

    def report(
        self, dropped_frames: int, dropped_messages: int, budget: float | None, troubles: list[str]
    ) -> Health:
        latencies, now_s = sorted(self._latencies_s), time.monotonic()
        elapsed_s, self._since_s = now_s - self._since_s, now_s
        self._latencies_s.clear()
        return Health(
            fps=round(len(latencies) / elapsed_s, 1),
            latency_ms=round(1000 * latencies[int(0.95 * len(latencies))], 1) if latencies else 0,
            dropped_frames=dropped_frames,
            dropped_messages=dropped_messages,
            budget=budget and round(budget, 2),
            temperature_c=temperature_c(),
            memory_mb=round(psutil.Process().memory_info().rss / 1e6, 1),
            throttled=throttling(),
            troubles=troubles,
        )
