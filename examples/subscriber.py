import json
import sys

from paho.mqtt import subscribe


def show(client, userdata, message):
    for track in json.loads(message.payload)["tracks"]:
        print(track["id"], track.get("team"), track["box"], flush=True)


port = int(sys.argv[1]) if len(sys.argv) > 1 else 1883
subscribe.callback(show, "courtside/+/tracks", hostname="localhost", port=port)
