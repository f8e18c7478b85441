"""Which calibration a run uses, and where the page saves one."""

import hashlib
import logging
import os
import re
from pathlib import Path

from edge.config import Config
from edge.court.calibration import Calibration
from edge.errors import UserError
from edge.storage import state_folder

log = logging.getLogger(__name__)


class Keeper:
    """`--calibration`'s file, or else one of our own for this name and source."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self.path = config.calibration or _own_path(config)

    def load(self) -> Calibration | None:
        config = self._config
        # The page can make the file that --calibration names.
        if self.path is None or (not self.path.exists() and (config.web or not config.calibration)):
            return None
        calibration = Calibration.load(self.path)
        court = calibration.projection.court
        if court and config.court not in ("auto", "none", court.name):
            raise UserError(
                f"{self.path} is for the {court.name} court, but --court is {config.court}. Leave "
                "--court out, or calibrate again with it."
            )
        if not config.calibration:
            log.info("Using the calibration that was saved from the page, %s.", self.path)
        return calibration

    def store(self, calibration: Calibration | None) -> None:
        if self.path is None:
            return
        if calibration:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            calibration.save(self.path)
        elif self.path.exists():
            self.path.replace(self.path.with_name(f"{self.path.name}.old"))


def _own_path(config: Config) -> Path | None:
    if not config.source:
        return None
    source = re.sub(r"://.*@|\?.*", "", config.source)  # a new password is the same camera
    if os.path.exists(config.source):  # noqa: PTH110 (Path's own raises on a long URL)
        source = str(Path(config.source).absolute())
    digest = hashlib.sha256(os.fsencode(source)).hexdigest()[:10]
    return state_folder() / f"{config.name}-{digest}.json"
