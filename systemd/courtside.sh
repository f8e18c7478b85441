#!/bin/bash
# /usr/local/bin/courtside. Under sudo, doctor, page and watch run as the service does: with its
# user, settings, state and secrets. Anything else is the plain command.
set -eu
program=/opt/courtside/current/bin/courtside settings=/etc/courtside

[[ ${1-} =~ ^(doctor|page|watch)$ ]] || exec "$program" "$@"
if ((EUID)); then
    (($# > 1)) || echo "courtside: for this box's own settings, run: sudo courtside $1" >&2
    exec "$program" "$@"
fi

command=$1 config=$settings/camera.toml previous=
shift
[[ -e $config ]] || config=$settings/fuse.toml
for word; do
    [[ $previous != --config ]] || config=$word
    [[ $word != --config=* ]] || config=${word#*=}
    previous=$word
done
[[ $config -ef $settings/camera.toml || $config -ef $settings/fuse.toml ]] ||
    exec "$program" "$command" "$@"

export STATE_DIRECTORY=/var/lib/courtside COURTSIDE_BROKER_PASSWORD COURTSIDE_SOURCE
COURTSIDE_BROKER_PASSWORD=$(<$settings/credentials/broker-password)
if [[ $config -ef $settings/fuse.toml ]]; then
    STATE_DIRECTORY+=-fuse
else
    COURTSIDE_SOURCE=$(<$settings/credentials/source)
    if [[ $command == doctor && -d /run/systemd/system ]] &&
        [[ $(systemctl is-active courtside) =~ ^(active|activating)$ ]]; then
        echo "Tracking pauses while the doctor has the camera." >&2
        trap 'systemctl start --no-block courtside' EXIT
        systemctl stop courtside
    fi
fi
HOME=$STATE_DIRECTORY setpriv --reuid courtside --regid courtside --init-groups --no-new-privs \
    "$program" "$command" --config "$config" "$@"
