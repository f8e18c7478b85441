"""The latest of everything, for the page. The loop only assigns, so watching cannot slow it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from edge.projection import Projection
from edge.publish.messages import Tracks
from edge.values import Frame

if TYPE_CHECKING:
    from edge.court.calibration import Calibration


@dataclass
class Noticeboard:
    name: str
    court: str  # the setting
    latest: dict[str, object] = field(default_factory=dict)  # by the topic's last level
    scene: tuple[Frame, Tracks, Projection | None] | None = None
    recalibrate: Callable[["Calibration | None"], None] | None = None
