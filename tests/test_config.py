import re
from pathlib import Path

import pytest

from edge import cli, config
from edge.errors import UserError
from tests.support import ROOT


def parse(tmp_path, text, *options):
    (tmp_path / "c.toml").write_bytes(text.encode())
    return cli.parse(["run", "--config", str(tmp_path / "c.toml"), *options])[0]


def test_the_command_line_wins_over_the_file(tmp_path):
    text = 'budget = 2\nname = "gym"\nrealtime = true\nforget-after = 5\n'
    settings = parse(tmp_path, text, "--budget", "0.5", "--no-realtime")
    assert (settings.budget, settings.name, settings.realtime, settings.forget_after) == (
        0.5,
        "gym",
        False,
        5,
    )


def test_paths_in_a_file_start_from_its_folder(tmp_path):
    settings = parse(tmp_path, '\ufeffsource = "a.mp4"\r\nmot = "b.txt"\r\n', "--record", "c.jsonl")
    assert (settings.source, settings.mot, settings.record) == (
        str(tmp_path / "a.mp4"),
        tmp_path / "b.txt",
        Path("c.jsonl"),
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("budgit = 1", "Did you mean budget"),
        ("Budget = 1", "Did you mean budget"),
        ('budget = "lots"', "a number from"),
        ("budget = nan", "a number from"),
        ("threads = 1.5", "a whole number"),
        ('name = "a/b"', "letters, digits"),
        ('name = "a\\n"', "letters, digits"),
        ("realtime = 1", "true or false"),
        ('stages = "1b"', "1b refines 1a"),
        ("mot = 3", "key mot"),
        ("[mqtt]\nhost = 1", "no key 'mqtt'"),
        ("budget: 1", "not UTF-8 TOML"),
    ],
)
def test_a_bad_file_is_refused_with_the_cure(tmp_path, text, said):
    with pytest.raises(UserError, match=said):
        parse(tmp_path, text)


def test_any_host_name_gives_a_usable_camera_name(monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "Zoë's pi+.local")
    assert config.Config().name == "Zo--s-pi-"


def test_every_setting_is_documented():
    documented = set(
        re.findall(r"^\| `(?:--)?([a-z-]+)", (ROOT / "docs/configuration.md").read_text(), re.M)
    )
    assert set(config.SETTINGS) <= documented
