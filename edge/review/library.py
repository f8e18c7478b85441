"""The page's recorded games. Each job is our own command, in a process that yields to the loop."""

import asyncio
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from edge.errors import UserError
from edge.storage import state_folder

NICENESS = 15
REPORT_POLICY = (
    "sandbox allow-scripts; default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)
OUTPUTS = {
    "report": ("report.html", "text/html"),
    "csv": ("game.csv", "text/csv"),
    "kinexon": ("kinexon.csv", "text/csv"),
    "metrica": ("metrica", "application/zip"),
}


class Library:
    def __init__(self, recording: Path | None, name: str) -> None:
        self._recording, self._name = recording, name
        self._one_at_a_time = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        download = f"/api/games/{{key:g[0-9a-f]+}}/{{kind:{'|'.join(OUTPUTS)}}}"
        return [web.get("/api/games", self._list), web.get(download, self._download)]

    async def _run(self, command: str, options: Sequence[str]) -> bytes:
        if self._recording is None:
            raise UserError("Nothing is being recorded. Set record in the configuration.")
        chosen = [f"--camera={self._name}"] * self._recording.is_dir()
        line = [command, str(self._recording.absolute()), *chosen, *options]
        pipe = asyncio.subprocess.PIPE
        async with self._one_at_a_time:
            job = await asyncio.create_subprocess_exec(
                sys.executable, "-m", "edge", *line, stdout=pipe, stderr=pipe
            )
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, job.pid, NICENESS)
            try:
                output, errors = await job.communicate()
            finally:
                if job.returncode is None:
                    job.kill()
        if job.returncode:
            raise UserError(
                errors.decode(errors="replace").rpartition("courtside: ")[2] or "It failed."
            )
        return output

    async def _list(self, _: web.Request) -> web.Response:
        return web.Response(
            body=await self._run("games", ["--json"]), content_type="application/json"
        )

    async def _download(self, request: web.Request) -> web.StreamResponse:
        key, kind = request.match_info["key"], request.match_info["kind"]
        name, media = OUTPUTS[kind]
        state_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=state_folder()) as folder:  # /tmp may be memory
            path = Path(folder) / name
            options = [
                f"--game={key}",
                f"--output={path}",
                *[f"--format={kind}"] * (kind != "report"),
            ]
            await self._run("report" if kind == "report" else "export", options)
            if path.is_dir():
                path = Path(await asyncio.to_thread(shutil.make_archive, str(path), "zip", path))
            shown = "inline" if kind == "report" else "attachment"
            response = web.StreamResponse(
                headers={
                    "Content-Type": media,
                    "Content-Disposition": f'{shown}; filename="{self._name}-{path.name}"',
                    "Content-Security-Policy": REPORT_POLICY,
                }
            )
            response.content_length = path.stat().st_size
            await response.prepare(request)
            with path.open("rb") as file:
                while block := file.read(1 << 18):
                    await response.write(block)
        return response
