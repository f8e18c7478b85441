import json
import shutil

import cv2
import jsonschema
import pytest
from playwright.sync_api import sync_playwright

from edge.detect.network import Network
from edge.publish.address import Address
from edge.publish.embedded import EmbeddedBroker
from edge.simulate.scene import Scene, Setup
from tests.support import ROOT, require, write_video
from tools import mosquitto as real

cv2.setNumThreads(1)


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder / "courtside"


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    require(program, "needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def gym(tmp_path_factory):
    """A fixed camera's video of 40 s, and the truth about its first frame."""
    scene = Scene(Setup(seed=2, panning=False))
    images, truths = zip(*(scene.render(i / 5) for i in range(20)), strict=True)
    path = tmp_path_factory.mktemp("gym") / "gym.mp4"
    return write_video(path, (images + images[::-1]) * 5, fps=5), truths[0]


@pytest.fixture
def mosquitto():
    """Starts one, with the settings given."""
    require(real.PROGRAM, "needs Mosquitto")
    return real.mosquitto


@pytest.fixture(params=["mosquitto", "amqtt"])
def broker_url(request):
    if request.param == "mosquitto":
        with request.getfixturevalue("mosquitto")() as broker:
            yield broker.url
    else:
        address = Address(port=real.free_port())
        broker = EmbeddedBroker(address)
        yield str(address)
        broker.close()


@pytest.fixture(scope="session")
def network():
    return Network(None, 1)


@pytest.fixture(scope="session")
def game():
    """Three seconds at 10 fps: each frame's image and truth."""
    scene = Scene(Setup(seed=3))
    return [scene.render(i / 10) for i in range(30)]


@pytest.fixture(scope="session")
def game_video(game, tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "game.mp4"
    return write_video(
        path, [image for image, _ in game], container_options={"movflags": "faststart"}
    )


@pytest.fixture(scope="session")
def validate():
    validator = jsonschema.Draft202012Validator(
        json.loads((ROOT / "docs/messages.schema.json").read_text())
    )

    def check(topic, payload):
        value = payload.decode() if topic.endswith("/status") else json.loads(payload)
        validator.validate({"topic": topic, "payload": value})

    return check
