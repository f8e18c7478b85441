"""Install Courtside as a service. Run again, it upgrades, and changes only the settings given."""

import argparse
import fcntl
import getpass
import json
import os
import pwd
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import NoReturn
from urllib.parse import unquote

HERE = Path(__file__).resolve().parent
USER = "courtside"
RELEASES, COMMAND = Path("/opt/courtside"), Path("/usr/local/bin/courtside")
CURRENT, UNITS = RELEASES / "current", Path("/etc/systemd/system")
SETTINGS = Path("/etc/courtside")
PASSWORD, SOURCE = SETTINGS / "credentials/broker-password", SETTINGS / "credentials/source"
CAMERA, FUSE = SETTINGS / "camera.toml", SETTINGS / "fuse.toml"
SERVICES = {CAMERA: "courtside", FUSE: "courtside-fuse"}
STATES = {config: Path("/var/lib") / service for config, service in SERVICES.items()}
MOSQUITTO = Path("/etc/mosquitto")
LISTENER, LOGINS = MOSQUITTO / "conf.d/courtside.conf", MOSQUITTO / "courtside.passwords"
OWN_BROKER = f"mqtt://{USER}@127.0.0.1:1883"
OLDEST_NUMPY = (1, 24)
BOOTED, JETSON = Path("/run/systemd/system").is_dir(), Path("/etc/nv_tegra_release").exists()

NETWORKS_RUN = """
import edge.commands.fuse, edge.commands.run
from edge.detect.network import Network
Network(None, 1)
"""
SETTINGS_LOAD = """
import os, sys
from edge import cli, config, errors
from edge.publish.address import broker_address
try:
    settings = cli.parse(["run", "--config", sys.argv[1]])[0]
    broker_address(settings)
except errors.CourtsideError as error:
    sys.exit(str(error))
if (source := settings.source) and not config.is_live_source(source):
    if source.startswith(("/home/", "/root/")) or not os.access(source, os.R_OK):
        sys.exit("The source is no camera, and no file that the service can read. Use /srv.")
"""


class InstallError(Exception):
    """Says what is wrong, and the cure."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(re.sub(r"\w*://(.*@)?\S*", "<URL>", message, flags=re.DOTALL))


def parse(argv: list[str] | None = None) -> argparse.Namespace:
    parser = _Parser(prog="sudo systemd/install.sh", description=__doc__, allow_abbrev=False)
    add, switch = parser.add_argument, argparse.BooleanOptionalAction
    add("--source", help="picamera, jetson, /dev/videoN, a URL, or ask to type a URL unseen")
    add("--name", help="this camera's name in topics (default: the host's)")
    add("--court", help="as for courtside run (default: auto)")
    add("--broker", metavar="URL", help="another broker, or local for this box's own (the default)")
    add("--password-file", type=Path, metavar="FILE", help="that broker's password (default: ask)")
    add("--observations", action=switch, help="publish what a fuse on another box needs")
    add("--fuse", action=switch, help="also fuse every camera on the broker")
    add("--camera", action=switch, help="a box that only fuses needs none")
    add("--uninstall", action="store_true", help="remove it, but keep settings and recordings")
    add("--purge", action="store_true", help="with --uninstall: delete those too")
    options = parser.parse_args(argv)
    if options.purge and not options.uninstall:
        parser.error("--purge goes with --uninstall")
    for key, value in vars(options).items():
        if isinstance(value, str) and not (value and value.isprintable()):
            parser.error(f"--{key} must be one line of text")
    return options


def run(*command: object) -> None:
    if subprocess.run([*map(str, command)], stdin=subprocess.DEVNULL, cwd="/").returncode:
        raise InstallError(f"{Path(str(command[0])).name} failed; its reason is above.")


def answer(*command: object) -> str | None:
    """What it prints, or None if it fails."""
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, cwd="/")
    return None if done.returncode else done.stdout.strip()


def as_service(config: Path, *command: object) -> None:
    state = STATES[config]
    user = ("setpriv", "--reuid", USER, "--regid", USER, "--init-groups")
    if subprocess.run(
        [*user, *map(str, command)],
        cwd=state,
        env={**os.environ, "HOME": str(state), "STATE_DIRECTORY": str(state)},
    ).returncode:
        raise InstallError(f"Correct the options, or {config}, and run this again.")


def read(path: Path) -> str:
    return path.read_text("utf-8-sig") if path.exists() else ""


def with_keys(text: str, values: dict[str, str | bool | None]) -> str:
    """TOML with these top-level keys set, or removed for None. The rest stays as it was typed."""
    tables = re.search(r"(?m)^[ \t]*\[", text)
    end = tables.start() if tables else len(text)
    lines = text[:end].rstrip("\n").split("\n")
    for key, value in values.items():
        # JSON's escapes are TOML's, which also wants DEL escaped.
        written = json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
        places = (
            number
            for pattern in (rf"""\s*["']?{key}["']?\s*=""", f"# {key} =")
            for number, line in enumerate(lines)
            if re.match(pattern, line)
        )
        at = next(places, len(lines))
        lines[at : at + 1] = [] if value is None else [f"{key} = {written}"]
    return "\n".join(lines) + ("\n\n" if tables else "\n") + text[end:]


def broker_in(text: str) -> str | None:
    found = re.search(r"""(?m)^\s*broker\s*=\s*["'](.*?)["']""", text)
    return found[1] if found else None


def split_login(url: str) -> tuple[str, str | None]:
    """The URL without its password, and the password."""
    scheme, slashes, rest = url.partition("://")
    login, _, place = rest.rpartition("@")
    user, colon, password = login.partition(":")
    return (f"{scheme}{slashes}{user}@{place}", unquote(password)) if colon else (url, None)


def ask(what: str) -> str:
    typed = getpass.getpass(f"{what}: ") if sys.stdin.isatty() else sys.stdin.readline()
    if not typed.strip():
        raise InstallError(f"{what} is needed. Type it, or send it to standard input.")
    return typed.strip("\r\n")


def is_pi() -> bool:
    return "Raspberry Pi" in read(Path("/proc/device-tree/model"))


def likely_source() -> str:
    if plugged_in := sorted(Path("/dev/v4l/by-id").glob("usb-*-video-index0")):
        return str(plugged_in[0])
    return "picamera" if is_pi() else "jetson" if JETSON else "/dev/video0"


def shelved(config: Path) -> Path:
    """Where the settings of a service that is turned off wait."""
    return config.with_suffix(".toml.off")


class Plan:
    """The settings and secrets as they will be. Making one changes nothing."""

    def __init__(self, options: argparse.Namespace) -> None:
        kept = {config: read(config) or read(shelved(config)) for config in SERVICES}
        wanted = {
            CAMERA: not shelved(CAMERA).exists() if options.camera is None else options.camera,
            FUSE: FUSE.exists() if options.fuse is None else options.fuse,
        }
        self.configs = [config for config in SERVICES if wanted[config]]
        if not self.configs:
            raise InstallError("That leaves nothing to run. Give --camera, --fuse or --uninstall.")
        self.password, self.source_url = read(PASSWORD).strip("\r\n"), read(SOURCE).strip()
        camera = self._camera_keys(options, is_new=not kept[CAMERA])
        earlier = broker_in(kept[self.configs[0]] or kept[CAMERA] or kept[FUSE])
        broker = self._broker(options, earlier if any(kept.values()) else OWN_BROKER)
        self.texts = {}
        for config, keys in ((CAMERA, camera), (FUSE, {})):
            if options.broker or not kept[config]:
                keys["broker"] = broker
            text = kept[config] or read(HERE / config.name)
            self.texts[config] = with_keys(text, keys) if keys else text
        self.is_broker = any(broker_in(self.texts[c]) == OWN_BROKER for c in self.configs)
        if self.is_broker and not self.password:
            self.password = secrets.token_urlsafe(18)

    def _camera_keys(
        self, options: argparse.Namespace, is_new: bool
    ) -> dict[str, str | bool | None]:
        observations = options.observations
        if observations is None and options.fuse:
            observations = True
        given = {"name": options.name, "court": options.court, "observations": observations}
        keys = {key: value for key, value in given.items() if value is not None}
        source = ask("The camera's URL") if options.source == "ask" else options.source
        if source and "://" in source:
            self.source_url, keys["source"] = source, None
        elif source or is_new:
            source = source or likely_source()
            is_file = "/" in source or Path(source).is_file()
            if is_file and not source.startswith("/dev/") and not Path(source).exists():
                raise InstallError("--source is no camera, URL or file. See --help.")
            self.source_url = ""
            keys["source"] = str(Path(source).absolute()) if is_file else source
        return keys

    def _broker(self, options: argparse.Namespace, earlier: str | None) -> str | None:
        broker, password = earlier, None
        if options.broker:
            broker, password = split_login(options.broker)
            broker = OWN_BROKER if broker == "local" else broker
            if broker != earlier:  # one broker's password is not sent to another
                self.password = ""
        if options.password_file:
            password = options.password_file.read_text("utf-8-sig").strip("\r\n")
        self.password = password or self.password
        if options.broker and broker != OWN_BROKER and "@" in str(broker) and not self.password:
            self.password = ask("The broker's password")
        return broker


def put(undo: ExitStack, path: Path, text: str | None, mode: int = 0o644, group: int = 0) -> None:
    """Replaces a file whole, or removes it for None. `undo` brings the old one back."""
    if path.exists():
        old = path.stat()
        undo.callback(_replace, path, path.read_bytes(), old.st_mode, old.st_uid, old.st_gid)
    else:
        undo.callback(path.unlink, missing_ok=True)
    if text is None:
        path.unlink(missing_ok=True)
    else:
        _replace(path, text.encode(), mode, 0, group)


def _replace(path: Path, content: bytes, mode: int, owner: int, group: int) -> None:
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as file:
        file.write(content)
        os.fchown(file.fileno(), owner, group)
        os.fchmod(file.fileno(), mode & 0o777)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)


def point_at(release: Path) -> None:
    link = RELEASES / "next"
    link.unlink(missing_ok=True)
    link.symlink_to(release.name)
    link.replace(CURRENT)


def check_machine(plan: Plan) -> None:
    if sys.maxsize < 2**32 or sys.version_info < (3, 10):  # noqa: UP036, RUF100
        raise InstallError("This needs 64-bit Raspberry Pi OS Bookworm or later, or JetPack 6.")
    if plan.is_broker and not LISTENER.exists():
        for file in (MOSQUITTO / "mosquitto.conf", *MOSQUITTO.glob("conf.d/*.conf")):
            if re.search(r"(?m)^\s*(listener|port|password_file|allow_anonymous)\s", read(file)):
                raise InstallError(
                    f"Mosquitto is already set up, in {file}, and is left as it is. To use it, "
                    "give --broker mqtt://USER@localhost."
                )


def install_packages(plan: Plan) -> None:
    needs = {
        "python3-venv avahi-daemon libnss-mdns": True,  # the last two are for .local names
        "mosquitto": plan.is_broker,
        "python3-picamera2": is_pi(),
        "gstreamer1.0-tools gstreamer1.0-plugins-good": JETSON,
        "ffmpeg": "srt://" in (plan.source_url + plan.texts[CAMERA]).lower(),
    }
    if missing := [
        package
        for packages, needed in needs.items()
        for package in packages.split()
        if needed and answer("dpkg-query", "-Wf", "${db:Status-Status}", package) != "installed"
    ]:
        os.environ["DEBIAN_FRONTEND"] = "noninteractive"
        run("apt-get", "update")
        patiently = ("-o", "DPkg::Lock::Timeout=300")  # a new system updates itself at first boot
        run("apt-get", *patiently, "install", "--yes", "--no-install-recommends", *missing)


def make_user() -> int:
    """Returns its group."""
    if answer("id", USER) is None:
        home = ("--home-dir", STATES[CAMERA], "--no-create-home")
        run("useradd", "--system", "--user-group", *home, "--shell", "/usr/sbin/nologin", USER)
    for group in ("video", "render"):
        if answer("getent", "group", group):
            run("usermod", "--append", "--groups", group, USER)
    return pwd.getpwnam(USER).pw_gid


def build(release: Path) -> None:
    """A new environment beside the one in use, which is not touched."""
    system, python = (sys.executable, "-I", "-c"), release / "bin/python"
    numpy = answer(*system, "import numpy; print(numpy.__version__)")
    # picamera2's compiled parts need the numpy they were built for. JetPack's is too old for us,
    # and has no picamera2 to keep.
    shares = bool(numpy) and tuple(map(int, str(numpy).split(".")[:2])) >= OLDEST_NUMPY
    print("Installing Courtside and its libraries. This takes a few minutes.", flush=True)
    run(sys.executable, "-I", "-m", "venv", *["--system-site-packages"] * shares, release)
    pip = (python, "-I", "-m", "pip", "install", "--quiet", "--no-cache-dir", "--only-binary=:all:")
    run(*pip, HERE.parent, *[f"numpy=={numpy}"] * shares)
    run(python, "-I", "-c", NETWORKS_RUN)
    if answer(*system, "import picamera2") is not None:
        run(python, "-I", "-c", "import picamera2")


def write_settings(undo: ExitStack, plan: Plan, release: Path, group: int) -> None:
    SETTINGS.mkdir(exist_ok=True)
    PASSWORD.parent.mkdir(0o700, exist_ok=True)
    # Both exist even when empty, or systemd would not start the units.
    put(undo, PASSWORD, f"{plan.password}\n", 0o600)
    put(undo, SOURCE, f"{plan.source_url}\n", 0o600)
    for config, text in plan.texts.items():
        if config in plan.configs:
            put(undo, config, text, 0o640, group)
            put(undo, shelved(config), None)
            run("install", "-d", "-m", "750", "-o", USER, "-g", USER, STATES[config])
            as_service(config, release / "bin/python", "-I", "-c", SETTINGS_LOAD, config)
        elif config.exists() or config == CAMERA:
            put(undo, shelved(config), text, 0o640, group)
            put(undo, config, None)


def write_broker(undo: ExitStack, plan: Plan) -> None:
    if not plan.is_broker:
        return put(undo, LISTENER, None)
    with tempfile.TemporaryDirectory() as folder:
        login = Path(folder) / "login"
        login.touch(0o600)
        login.write_text(f"{USER}:{plan.password}\n", "utf-8")
        run("mosquitto_passwd", "-U", login)  # hashes in place: -b would show it to `ps`
        others = re.sub(rf"(?m)^{USER}:.*\n?", "", read(LOGINS))
        put(undo, LOGINS, read(login) + others, 0o600)
    shutil.chown(LOGINS, "mosquitto", "mosquitto")
    return put(undo, LISTENER, read(LISTENER) or read(HERE / "mosquitto.conf"))


def start(broker_too: bool, must: list[str]) -> None:
    """Makes what is enabled and running match the files. Those in `must` have to come up."""
    if BOOTED:
        run("systemctl", "daemon-reload")
        if broker_too:
            run("systemctl", "restart", "mosquitto")
    for config, service in SERVICES.items():
        if not (config.exists() and CURRENT.exists()):
            answer("systemctl", "disable", *["--now"] * BOOTED, service)
            continue
        run("systemctl", "--quiet", "enable", service)
        if BOOTED and answer("systemctl", "restart", service) is None:
            print(answer("journalctl", "--unit", service, "--lines", 8, "--output", "cat"))
            if service in must:
                raise InstallError(f"{service} did not start.")
            print(f"{service} has not started, and keeps trying. Run: sudo courtside doctor")


def install(options: argparse.Namespace) -> None:
    plan = Plan(options)
    check_machine(plan)
    install_packages(plan)
    group = make_user()
    RELEASES.mkdir(exist_ok=True)
    release = Path(tempfile.mkdtemp(prefix="release-", dir=RELEASES))
    release.chmod(0o755)
    broker_too = plan.is_broker or LISTENER.exists()
    running = [s for s in SERVICES.values() if BOOTED and answer("systemctl", "is-active", s)]
    with ExitStack() as undo:
        undo.callback(print, "Courtside is as it was before this run.", file=sys.stderr)
        undo.callback(shutil.rmtree, release)
        build(release)
        restart = undo.enter_context(ExitStack())  # once the old files are back
        write_settings(undo, plan, release, group)
        write_broker(undo, plan)
        for service in SERVICES.values():
            put(undo, UNITS / f"{service}.service", read(HERE / f"{service}.service"))
        put(undo, COMMAND, read(HERE / "courtside.sh"), 0o755)
        os.sync()  # a power cut must not leave `current` pointing at half a release
        if CURRENT.exists():
            undo.callback(point_at, CURRENT.resolve())
        else:
            undo.callback(CURRENT.unlink)
        point_at(release)
        restart.callback(start, broker_too, [])
        run("systemctl", "--quiet", "enable", *["--now"] * BOOTED, "avahi-daemon")
        if plan.is_broker:
            run("systemctl", "--quiet", "enable", "mosquitto")
        start(broker_too, must=running)
        undo.pop_all()
    for old in set(RELEASES.glob("release-*")) - {release}:
        shutil.rmtree(old)
    show(plan)


def show(plan: Plan) -> None:
    print(f"Courtside is installed{'' if BOOTED else ', and starts at the next boot'}.")
    if plan.is_broker:
        print(f"The broker is on port 1883. Its user is {USER}, with the password in {PASSWORD}.")
    print("To check the box: sudo courtside doctor")
    for config in plan.configs:
        if re.search(r"(?m)^\s*web\s*=", plan.texts[config]):
            print(f"\nThe page of {SERVICES[config]}:", flush=True)
            as_service(config, CURRENT / "bin/courtside", "page", "--config", config)


def uninstall(purge: bool) -> None:
    for service in SERVICES.values():
        answer("systemctl", "disable", *["--now"] * BOOTED, service)
        (UNITS / f"{service}.service").unlink(missing_ok=True)
    was_broker = LISTENER.exists()
    for file in (COMMAND, LISTENER, *[LOGINS] * purge):
        file.unlink(missing_ok=True)
    if BOOTED:
        run("systemctl", "daemon-reload")
        if was_broker:
            answer("systemctl", "try-restart", "mosquitto")
    kept = [folder for folder in (SETTINGS, *STATES.values()) if folder.exists()]
    for folder in (RELEASES, Path("/var/cache/courtside"), *kept * purge):
        if folder.exists():
            shutil.rmtree(folder)
    if purge and answer("id", USER):
        run("userdel", USER)
    print("Courtside is removed.")
    if kept and not purge:
        print(f"Kept: {', '.join(map(str, kept))}. Add --purge to delete them.")


def main() -> None:
    options = parse()
    if os.geteuid():
        sys.exit("install.sh: this needs root. Run it with sudo.")
    os.umask(0o022)
    os.environ["PATH"] = "/usr/sbin:/usr/bin:/sbin:/bin"
    for stop in (signal.SIGTERM, signal.SIGHUP):  # a lost SSH connection undoes like Ctrl-C
        signal.signal(stop, signal.default_int_handler)
    try:
        with Path("/run/courtside-install.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if options.uninstall:
                uninstall(options.purge)
            else:
                install(options)
    except (InstallError, OSError, UnicodeError) as error:
        sys.exit(f"install.sh: {error}")
    except (KeyboardInterrupt, EOFError):
        sys.exit("install.sh: stopped.")


if __name__ == "__main__":
    main()
