#!/bin/bash
# tools/arm.sh [CLIP [OPTION...]]: runs the aarch64 build under qemu, with Bookworm's Python and
# numpy, and compares its tracks with this machine's. The options are those of `courtside run`.
# Needs Debian Bookworm, qemu-user-static, `make install`, and uv (on the PATH or as $UV).
set -euo pipefail
repository=$(realpath "$(dirname "$0")/..")
clip=$(realpath -e "${1-$repository/../shared/data/broadcast/new-york-1}")
cd "$repository"
work=$PWD/build/arm
root=$work/root

if [[ ! -d $root ]]; then
    # An apt of our own, with the machine's mirrors: nothing is installed on the machine.
    mkdir -p "$work"/apt/{lists,archives}/partial
    : >"$work/apt/status"
    apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State=$work/apt" -o "Dir::State::status=$work/apt/status"
        -o "Dir::Cache=$work/apt" -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update || true # a third party's source may lack arm64
    "${apt[@]}" install --yes --download-only --no-install-recommends python3.11 libstdc++6
    for package in "$work"/apt/archives/*.deb; do dpkg -x "$package" "$root.part"; done
    mv "$root.part" "$root"
fi

# XNNPACK crashes unless this describes an ARM processor, once for each of the host's cores.
mkdir -p "$root/proc"
for ((core = 0; core < $(nproc --all); core++)); do
    printf '%s\t: %s\n' processor "$core" \
        Features "fp asimd atomics fphp asimdhp cpuid asimdrdm asimddp" "CPU implementer" 0x41 \
        "CPU architecture" 8 "CPU variant" 0x4 "CPU part" 0xd0b "CPU revision" 1
    echo
done >"$root/proc/cpuinfo"

"${UV-uv}" pip install --quiet --target "$work/site" --only-binary :all: --python .venv/bin/python \
    --python-version 3.11 --python-platform aarch64-manylinux_2_36 \
    --requirements pyproject.toml numpy==1.24.2

arm() {
    PYTHONPATH=$work/site qemu-aarch64-static -cpu cortex-a76 -L "$root" \
        "$root/usr/bin/python3.11" -s "$@"
}
arm -c 'import platform, numpy; print(platform.machine(), "with numpy", numpy.__version__)'
rm -f "$work"/*.jsonl
run=(-m edge run "$clip" --broker none --threads 1 "${@:2}")
export STATE_DIRECTORY=$work # no calibration of the user's
.venv/bin/python "${run[@]}" --record "$work/host.jsonl"
arm "${run[@]}" --record "$work/arm.jsonl"
.venv/bin/python -m tools.same_tracks "$work/host.jsonl" "$work/arm.jsonl"
