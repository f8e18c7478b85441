import json
import sys

import paho.mqtt.client as mqtt

client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
client.on_connect = lambda *_: client.subscribe("courtside/+/tracks")
client.on_message = lambda _, __, m: print(json.loads(m.payload)["tracks"], flush=True)
client.reconnect_delay_set(1, 1)
client.connect_async("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 1883)
client.loop_forever(retry_first_connection=True)
