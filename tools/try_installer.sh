#!/bin/bash
# sudo tools/try_installer.sh [SUITE [MIRROR]]: tries systemd/install.sh in a clean Debian root.
# It installs, upgrades, fails to upgrade and uninstalls in a chroot. Where systemd-nspawn is
# installed, it also boots that root and tries the units. Servers run on a network of their own.
set -euo pipefail
trap 'echo "FAIL  line $LINENO: $BASH_COMMAND" >&2' ERR
set -E

install=/src/systemd/install.sh settings=/etc/courtside state=/var/lib/courtside
# shellcheck disable=SC2016
clip='/srv/a "b" \c $(d) é%.mp4'

ok() { echo "ok    $*"; }
fails() { ! "$@"; }
kept() { cat $settings/*.toml $settings/credentials/* $state*/web-token $state/recordings/old; }
releases() { echo /opt/courtside/release-*; }
soon() { local end=$((SECONDS + 90)); until "$@"; do ((SECONDS < end)) && sleep 1 || return; done; }
hears() { courtside watch --seconds 3 &>/heard.log && grep -q "$1.*frame" /heard.log; }
shown() { systemctl show --value --property "$1" "${2-courtside}"; }

stage_install() {
    apt-get update -qq
    apt-get install -qq --no-install-recommends python3-numpy iproute2 >/dev/null # as on a Pi
    numpy=$(python3 -c 'import numpy; print(numpy.__version__)')
    cp /src/clip.mp4 "$clip"
    $install --source 'rtsp://me:marker@127.0.0.1:9/' --name hall --court nba --fuse >/first.log
    tail -1 /first.log | grep -q "\.local:8081/?token=$(<$state-fuse/web-token)"
    grep -q "\.local:8080/?token=$(<$state/web-token)" /first.log
    [[ $(stat -c %U $state/web-token) == courtside ]]
    fails grep -rqF -e marker -e "$(<$settings/credentials/broker-password)" \
        /first.log /var/log $settings/*.toml /etc/mosquitto
    /opt/courtside/current/bin/python -c "import numpy; assert numpy.__version__ == '$numpy'"
    systemctl --quiet is-enabled courtside courtside-fuse
    systemd-analyze verify courtside.service courtside-fuse.service
    ok "installed on the system's numpy $numpy, with no password in a log or a configuration"

    echo 'realtime = true # mine' >>$settings/camera.toml
    echo earlier >$state/recordings/old
    before=$(kept) old=$(releases)
    $install >/second.log
    [[ $(kept) == "$before" && $(releases) != *"$old"* ]]
    ok "a second run replaces the program, and keeps settings, secrets, tokens and recordings"

    old=$(releases)
    fails env PIP_NO_INDEX=1 PIP_FIND_LINKS= $install --name other &>/failed.log
    [[ $(kept) == "$before" && $(releases) == "$old" ]]
    ok "an upgrade that cannot download changes nothing"

    # For the booted root, which has no network.
    /opt/courtside/current/bin/pip download -q --only-binary=:all: -d /wheels \
        /src hatchling "numpy==$numpy"
    $install --source "$clip" >/third.log
}

stage_publish() {
    ip link set lo up
    install -d -o mosquitto /run/mosquitto # as its unit does
    mosquitto -c /etc/mosquitto/mosquitto.conf 2>/dev/null &
    while CREDENTIALS_DIRECTORY=$settings/credentials STATE_DIRECTORY=/tmp \
        courtside run --config $settings/camera.toml --record /tmp/run.jsonl 2>>/run.log; do :; done &
    soon hears hall
    fails /opt/courtside/current/bin/courtside watch --seconds 1 --broker mqtt://127.0.0.1 2>/dev/null
    ok "the installed command publishes through the installed Mosquitto, which refuses strangers"
}

stage_booted() {
    export PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels
    soon hears hall
    soon systemctl --quiet is-active courtside-fuse
    for page in "8080/?token=$(<$state/web-token)" "8081/?token=$(<$state-fuse/web-token)"; do
        # The camera's service ends with its clip, and starts again.
        soon python3 -c 'import sys, urllib.request as r
r.build_opener(r.HTTPCookieProcessor).open(sys.argv[1])' "http://127.0.0.1:$page" 2>/dev/null
    done
    soon grep -qs hall/tracks -r $state/recordings
    ok "at boot both units start; tracks are published and recorded, and both pages open"

    soon grep -qs fused/tracks -r $state-fuse/recordings
    frozen=$(shown MainPID courtside-fuse)
    kill -STOP "$frozen"
    soon fails test -d "/proc/$frozen"
    soon systemctl --quiet is-active courtside-fuse
    ok "fuse fuses, and when frozen is replaced by the watchdog"

    courtside doctor | tee /doctor.log || true # its clock and speed checks judge the host
    grep -q '^ok *source' /doctor.log
    grep -q '^ok *broker' /doctor.log
    soon systemctl --quiet is-active courtside
    ok "the doctor has the service's source and password, and tracking resumes"

    before=$(kept) old=$(releases)
    cp /src/systemd/courtside-fuse.service /tmp/unit
    sed -i 's/ fuse --config/ broken --config/' /src/systemd/courtside-fuse.service
    fails $install --name other &>/failed.log
    cp /tmp/unit /src/systemd/courtside-fuse.service
    grep -q 'courtside-fuse did not start' /failed.log
    [[ $(kept) == "$before" && $(releases) == "$old" ]]
    systemctl --quiet is-active courtside-fuse
    soon hears hall
    ok "an upgrade that does not start is undone, and the old release runs again"

    $install --source /dev/video99 >/fourth.log
    camera=$(shown MainPID)
    sleep 40
    [[ $(shown MainPID) == "$camera" && $camera != 0 ]]
    ok "after a live upgrade, the service feeds its watchdog while its camera is missing"
    touch /booted-well
}

stage_uninstall() {
    before=$(kept)
    $install --uninstall >/dev/null
    [[ $(kept) == "$before" ]]
    [[ -z $(find /opt /usr/local/bin /etc/systemd /etc/mosquitto/conf.d -name 'courtside*') ]]
    $install --uninstall --purge >/dev/null
    [[ -z $(find /etc /var/lib -name 'courtside*') ]]
    fails id courtside 2>/dev/null
    ok "uninstalling keeps settings and recordings, and purging leaves none"
}

if [[ ${1-} == stage_* ]]; then
    "$1"
    exit
fi

cd "$(dirname "$0")/.."
suite=${1-bookworm}
# shellcheck disable=SC2016
mirror=${2-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
video=${CLIP-../shared/data/broadcast/new-york-1/video.mp4}
[[ -f $video ]] || { echo "Set CLIP to a short MP4 of a game." >&2; exit 2; }
work=$PWD/build/installer
base=$work/$suite root=$work/root
mkdir -p "$work"
if [[ ! -d $base ]]; then
    rm -rf "$base.part"
    unshare --mount debootstrap --variant=minbase --include=systemd,dbus,ca-certificates \
        "$suite" "$base.part" ${mirror:+"$mirror"} >"$work/debootstrap.log"
    mv "$base.part" "$base"
fi
rm -rf "$root"
cp -a "$base" "$root"
mkdir "$root/src"
cp -r pyproject.toml README.md LICENSE edge models systemd tools "$root/src"
cp "$video" "$root/src/clip.mp4"
cp -L /etc/resolv.conf /etc/hosts "$root/etc"
cp -L "${PIP_CERT-/etc/ssl/certs/ca-certificates.crt}" "$root/authorities.crt"
printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d" # apt starts no server here
chmod +x "$root/usr/sbin/policy-rc.d"

# Mounts and processes end with the namespaces.
inside() {
    # shellcheck disable=SC2016
    timeout 1200 unshare --mount --pid --fork --kill-child "${@:2}" \
        sh -c 'mount -t proc proc "$0/proc" && mount -t sysfs -o ro sys "$0/sys" &&
            exec chroot "$0" "$@"' "$root" \
        env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
        PIP_CERT=/authorities.crt ${PIP_INDEX_URL:+"PIP_INDEX_URL=$PIP_INDEX_URL"} \
        /src/tools/try_installer.sh "$1"
}

boot() {
    cat >"$root/etc/systemd/system/trial.service" <<UNIT
[Unit]
Wants=multi-user.target
After=multi-user.target
SuccessAction=poweroff
FailureAction=poweroff
[Service]
Type=oneshot
ExecStart=/src/tools/try_installer.sh stage_booted
StandardOutput=truncate:/booted.log
UNIT
    timeout 900 unshare --mount systemd-nspawn --quiet --directory "$root" --private-network \
        --register=no --keep-unit --link-journal=no --console=pipe --boot \
        systemd.unit=trial.service </dev/null &>"$work/boot.log" || cat "$work/boot.log"
    cat "$root/booted.log"
    [[ -e $root/booted-well ]]
}

inside stage_install
inside stage_publish --net
if command -v systemd-nspawn >/dev/null; then
    boot
else
    echo "skip  booting the root needs systemd-nspawn (apt install systemd-container)"
fi
inside stage_uninstall
rm -rf "$root"
