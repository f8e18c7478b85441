"""The page's routes. Browsers ask at their own pace, so nothing is done while none is open."""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import cv2
import msgspec
from aiohttp import web

from edge import layouts
from edge.arrays import Image
from edge.config import Config
from edge.errors import UserError
from edge.publish.board import Noticeboard
from edge.publish.render import drawn
from edge.review.access import HEADERS, Site, guard
from edge.review.clicking import Clicking, Clicks
from edge.review.diagram import diagram
from edge.review.library import Library

FILES = Path(__file__).parent / "page"
PICTURE_WIDTH_PX, PICTURE_EVERY_S = 960, 0.1
LARGEST_REQUEST_BYTES = 64_000
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def _json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")


def _jpeg(image: Image, quality: int) -> bytes:
    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


@web.middleware
async def _explain(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except (UserError, msgspec.MsgspecError) as error:
        raise web.HTTPBadRequest(text=str(error)) from None
    except OSError as error:
        raise web.HTTPInternalServerError(text=f"{error.filename}: {error.strerror}.") from None


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)


class Server:
    def __init__(self, site: Site, config: Config, boards: Sequence[Noticeboard]) -> None:
        self._config, self._boards = config, {board.name: board for board in boards}
        self._clicking = Clicking(config.pitch_size_m)
        self._pictures: dict[str, tuple[float, asyncio.Future[bytes]]] = {}
        self._worker = ThreadPoolExecutor(1, "page")  # however many are watching
        app = web.Application(
            middlewares=[guard(site), _explain], client_max_size=LARGEST_REQUEST_BYTES
        )
        app.on_response_prepare.append(_add_headers)
        app.add_routes(
            [
                web.get("/", self._index),
                web.static("/page", FILES),
                *Library(config.record, config.name).routes(),
                web.get("/api/site", self._site),
                web.get("/api/{name}/live", self._live),
                web.get("/api/{name}/picture", self._picture),
                web.post("/api/{name}/freeze", self._freeze),
                web.post("/api/{name}/{action:fit|save}", self._fit),
                web.post("/api/{name}/forget", self._forget),
            ]
        )
        logging.getLogger("aiohttp").setLevel(logging.CRITICAL)  # requests can hold the token
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        self._loop = asyncio.new_event_loop()
        self._loop.run_until_complete(self._runner.setup())
        try:
            self._loop.run_until_complete(web.TCPSite(self._runner, site.host, site.port).start())
        except OSError as error:
            self._loop.close()
            raise UserError(
                f"--web cannot listen on {site.host} port {site.port}: {error.strerror}. Give "
                "another port, or an address of this machine."
            ) from None
        threading.Thread(target=self._loop.run_forever, name="page", daemon=True).start()

    def close(self) -> None:
        closed = asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop)
        closed.add_done_callback(lambda _: self._loop.call_soon_threadsafe(self._loop.stop))
        self._worker.shutdown(wait=False, cancel_futures=True)
        wait([closed], 0.3)

    def _board(self, request: web.Request) -> Noticeboard:
        if board := self._boards.get(request.match_info["name"]):
            return board
        raise web.HTTPNotFound(text="There is no such camera.")

    def _later(self, work: Callable[..., Any], *arguments: Any) -> "asyncio.Future[Any]":
        return self._loop.run_in_executor(self._worker, work, *arguments)

    async def _index(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(FILES / "index.html")

    async def _site(self, _: web.Request) -> web.Response:
        courts = (layouts.named(name, self._config.pitch_size_m) for name in layouts.COURTS)
        return _json(
            {
                "feeds": [
                    {"name": name, "court": board.court, "camera": bool(board.recalibrate)}
                    for name, board in self._boards.items()
                ],
                "courts": {court.name: diagram(court) for court in courts},
            }
        )

    async def _live(self, request: web.Request) -> web.Response:
        latest = self._board(request).latest
        return _json({kind: latest.get(kind) for kind in ("info", "tracks", "health", "events")})

    async def _picture(self, request: web.Request) -> web.Response:
        board, now_s = self._board(request), time.monotonic()
        if not (scene := board.scene):
            return web.Response(status=204)
        if now_s - self._pictures.get(board.name, (0.0,))[0] > PICTURE_EVERY_S:
            scale = min(PICTURE_WIDTH_PX / scene[0].size_px[0], 1)
            self._pictures[board.name] = now_s, self._later(lambda: _jpeg(drawn(*scene, scale), 75))
        body = await asyncio.shield(self._pictures[board.name][1])
        return web.Response(body=body, content_type="image/jpeg")

    async def _freeze(self, request: web.Request) -> web.Response:
        board = self._board(request)
        key, image = await self._later(self._clicking.freeze, board)
        body = await self._later(_jpeg, image, 92)
        return web.Response(body=body, content_type="image/jpeg", headers={"Frozen": key})

    async def _fit(self, request: web.Request) -> web.Response:
        clicks = msgspec.json.decode(await request.read(), type=Clicks)
        saving = request.match_info["action"] == "save"
        return _json(await self._later(self._clicking.fit, self._board(request), clicks, saving))

    async def _forget(self, request: web.Request) -> web.Response:
        if recalibrate := self._board(request).recalibrate:
            await self._later(recalibrate, None)
        return _json({})
