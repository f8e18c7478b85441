"""The units, and the installer's decisions. tools/try_installer.sh tries the whole of it."""

import importlib.util
import io
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from edge import cli
from edge.configuring import tomllib
from tests.support import ROOT, require

FOLDER = ROOT / "systemd"
UNITS = ["courtside.service", "courtside-fuse.service"]


def tool(name, *arguments):
    require(shutil.which(name), f"needs {name}")
    done = subprocess.run([name, *map(str, arguments)], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def installer(tmp_path):
    """With its settings in a folder of the test's."""
    spec = importlib.util.spec_from_file_location("installer", FOLDER / "installer.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    for name in ("CAMERA", "FUSE", "PASSWORD", "SOURCE"):
        setattr(module, name, tmp_path / getattr(module, name).name)
    module.SERVICES = {module.CAMERA: "courtside", module.FUSE: "courtside-fuse"}
    return module


def planned(installer, *options):
    """Saves the plan, as an install would."""
    plan = installer.Plan(installer.parse(list(options)))
    installer.PASSWORD.write_text(plan.password)
    installer.SOURCE.write_text(plan.source_url)
    for config in plan.configs:
        config.write_text(plan.texts[config])
    return plan


@pytest.mark.parametrize("unit", UNITS)
def test_systemd_finds_nothing_wrong(unit, tmp_path):
    text = (FOLDER / unit).read_text()
    (tmp_path / unit).write_text(re.sub(r"ExecStart=\S+", f"ExecStart={sys.executable}", text))
    assert unit not in tool("systemd-analyze", "verify", tmp_path / unit)


@pytest.mark.parametrize("unit", UNITS)
def test_exposure_is_at_most_two_and_a_half(unit):
    report = tool("systemd-analyze", "security", "--offline=true", FOLDER / unit)
    assert float(re.search(r"Overall exposure level for \S+ ([\d.]+)", report)[1]) <= 2.5


def test_each_units_command_loads_its_example_and_records_in_its_own_state(tmp_path):
    pages = set()
    for unit in UNITS:
        keys = dict(re.findall(r"(?m)^(\w+)=(.*)", (FOLDER / unit).read_text()))
        _, *words, installed = keys["ExecStart"].split()
        example = tmp_path / Path(installed).name
        example.write_text((FOLDER / example.name).read_text().replace("/var/lib/", ""))
        config, _ = cli.parse([*words, str(example)])
        assert config.record == tmp_path / keys["StateDirectory"] / "recordings"
        pages.add(config.web)
    assert len(pages - {None}) == len(UNITS)


def test_scripts_pass_shellcheck():
    tool("shellcheck", *FOLDER.glob("*.sh"), *ROOT.glob("tools/*.sh"))


@pytest.mark.parametrize("text", ['a"b', "back\\slash \\1", "$(x) é 🏀", 'a"\nweb = 1', "\x7f"])
def test_text_stays_text_and_camera_tables_stay_as_they_are(installer, text):
    written = installer.with_keys('# mine\n[[camera]]\nname = "left"\n', {"name": text})
    assert tomllib.loads(written) == {"name": text, "camera": [{"name": "left"}]}


def test_passwords_go_to_credentials_and_not_to_the_configuration(installer):
    source = "rtsp://me:secret@127.0.0.1/a"
    plan = planned(installer, "--source", source, "--broker", "mqtt://me:secret%25@/#@127.0.0.1")
    assert (plan.source_url, plan.password, plan.is_broker) == (source, "secret%@/#", False)
    assert "secret" not in plan.texts[installer.CAMERA]
    assert "source" not in tomllib.loads(plan.texts[installer.CAMERA])


def test_a_second_run_keeps_everything(installer):
    first = planned(installer, "--source", "picamera", "--name", "hall", "--fuse")
    assert first.is_broker and len(first.password) >= 20
    assert vars(planned(installer)) == vars(first)


def test_another_broker_is_not_sent_the_old_password(installer, monkeypatch):
    planned(installer, "--source", "picamera")
    monkeypatch.setattr(sys, "stdin", io.StringIO("typed\n"))
    assert planned(installer, "--broker", "mqtt://me@127.0.0.1").password == "typed"
    assert planned(installer, "--broker", "local").password not in ("", "typed")


def test_undoing_brings_back_a_removed_file(installer, tmp_path):
    (file := tmp_path / "kept").write_text("old")
    file.chmod(0o640)
    with ExitStack() as undo:
        installer.put(undo, file, None)
        assert not file.exists()
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("old", 0o640)
