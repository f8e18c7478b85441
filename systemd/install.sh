#!/bin/sh
# Installs, upgrades or removes Courtside as a service. See --help, and docs/deployment.md.
set -eu
if [ ! -x /usr/bin/python3 ]; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends python3
fi
# The system's own Python, since picamera2 is installed for no other.
exec /usr/bin/python3 -I "$(dirname "$(readlink -f "$0")")/installer.py" "$@"
