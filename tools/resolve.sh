#!/bin/bash
# tools/resolve.sh: shows that aarch64 wheels of every dependency exist, and agree, on each system
# that the installer supports. Needs uv, on the PATH or as $UV.
set -euo pipefail
cd "$(dirname "$0")/.."

# A name, its Python, its glibc, and the numpy that its picamera2 was built for.
resolve() {
    echo "$1 (Python $2):"
    "${UV-uv}" pip compile pyproject.toml --quiet --no-header --no-annotate --only-binary :all: \
        --python-version "$2" --python-platform "aarch64-manylinux_$3" \
        --constraints <(echo "numpy${4+==$4}") |
        grep -E '^(ai-edge-litert|av|numpy|opencv-python-headless|scipy)==' | sed 's/^/    /'
}

resolve "Raspberry Pi OS Bookworm" 3.11 2_36 1.24.2
resolve "Raspberry Pi OS Trixie" 3.13 2_40 2.2.4 # it has 2.41, which uv has no name for
resolve "JetPack 6" 3.10 2_35
