"""The page, in a real browser."""

import http.client
import json
import re
import socket

import numpy as np
import pytest
from playwright.sync_api import expect

from edge.geometry import transform_points
from edge.layouts import FIBA
from tests.support import SIZE, courtside, serving, wait_until

expect.set_options(timeout=20_000)
DESKTOP = {"viewport": {"width": 1400, "height": 850}}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "device_scale_factor": 2}
CLICKED = [
    f"{name}, {end}"
    for name in ("far corner", "near corner", "far end of the free-throw line")
    for end in ("left", "right")
] + ["near end of the halfway line", "far end of the halfway line"]


def gym_run(gym, *options):
    """With --court none there are no metres until someone calibrates."""
    return [
        "run",
        gym[0],
        "--realtime",
        "--broker",
        "none",
        "--name",
        "hall",
        "--budget",
        2,
        *options,
    ]


def ask(address, path, method="GET", body=None, **headers):
    connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=10)
    connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
    response = connection.getresponse()
    return response.status, response.read(), response.headers


def latest(address, kind):
    return json.loads(ask(address, "/api/hall/live")[1])[kind] or {}


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_clicking_calibrates_and_players_appear_now_and_after_a_restart(
    browser, gym, device, tmp_path
):
    run, requests, errors = gym_run(gym, "--court", "none"), [], []
    with serving(*run) as address, browser.new_context(**device) as context:
        page = context.new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.goto(address)
        expect(page.locator("#state")).to_contain_text("position is not known")
        page.get_by_role("link", name="Calibrate").click()
        expect(page.locator("#step")).to_contain_text("0 placed")
        for name in CLICKED:
            page.locator(f'[data-name="{name}"]').click()
            share = transform_points(gym[1].court_to_image, np.array(FIBA.landmarks()[name])) / SIZE
            box = page.locator("#frozen").bounding_box()
            page.mouse.move(*(share * (box["width"], box["height"]) + (box["x"], box["y"])))
            page.mouse.down()
            expect(page.locator("#magnifier")).to_be_visible()
            page.mouse.up()
        expect(page.locator("#overlay polyline").first).to_be_attached()
        page.get_by_role("button", name="Save").click()
        expect(page.locator("#result")).to_contain_text(re.compile(r"Saved.*Error 0\.[0-2]"))
        page.screenshot(path=tmp_path / "calibrate.png", full_page=True)
        page.get_by_role("link", name="Live").click()
        expect(page.locator("#map .player").nth(7)).to_be_attached()
        expect(page.locator("#picture")).to_be_visible()
        expect(page.locator("#health")).to_contain_text("Frames a second")
        page.screenshot(path=tmp_path / "live.png", full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= device["viewport"]["width"]
    assert not errors
    assert all(url.removeprefix("blob:").startswith(address) for url in requests)
    with serving(*run) as address:
        wait_until(lambda: sum("xy" in t for t in latest(address, "tracks").get("tracks", [])) > 7)


def test_other_websites_can_neither_read_nor_post(gym):
    with serving(*gym_run(gym)) as address:
        status, _, headers = ask(address, "/api/site")
        assert (status, headers["Cross-Origin-Resource-Policy"]) == (200, "same-origin")
        assert ask(address, "/api/site", Host="rebound.example")[0] == 403
        assert ask(address, "/api/hall/picture", Sec_Fetch_Site="cross-site")[0] == 403
        post = (address, "/api/hall/forget", "POST", "{}")
        assert ask(*post, Content_Type="application/json", Origin="http://other.example")[0] == 403
        assert ask(*post, Content_Type="text/plain")[0] == 415
        assert ask(*post, Content_Type="application/json", Origin=address)[0] == 200
        assert ask(address, "/api/hall/fit", "POST", "[", Content_Type="application/json")[0] == 400


def test_any_other_address_needs_the_token_which_is_kept(gym, state_folder, browser):
    with serving(*gym_run(gym), host="0.0.0.0") as address:
        token = (state_folder / "web-token").read_text().strip()
        assert (state_folder / "web-token").stat().st_mode & 0o077 == 0
        for path in ("/", "/api/hall/picture", "/page/page.js", "/?token=wrong", "/?token="):
            assert ask(address, path)[0] == 401
    with serving(*gym_run(gym), host="0.0.0.0") as address, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{address}/?token={token}")
        expect(page.locator("#picture")).to_be_visible()
        assert token not in page.url


def test_browsers_that_stop_reading_do_not_slow_the_loop(gym):
    with serving(*gym_run(gym)) as address:
        wait_until(lambda: latest(address, "tracks"))
        stalled = [
            socket.create_connection(("127.0.0.1", int(address.split(":")[-1]))) for _ in range(5)
        ]
        for connection in stalled:
            connection.sendall(b"GET /api/hall/picture HTTP/1.1\r\nHost: localhost\r\n\r\n" * 300)
        before = latest(address, "tracks")["seq"]
        wait_until(lambda: latest(address, "tracks")["seq"] >= before + 10, 4)


def test_a_port_in_use_is_named(gym):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = courtside(*gym_run(gym, "--web", taken.getsockname()[1]))
    assert done.returncode == 2 and "cannot listen" in done.stderr
