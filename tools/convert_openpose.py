"""Convert tf-pose-estimation's frozen `mobilenet_thin` graph to a float `.tflite` for `--model`."""

import argparse
from pathlib import Path

import tensorflow as tf

from edge.detect.windows import WINDOW_PX


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path, help="the .pb file")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    converter = tf.compat.v1.lite.TFLiteConverter.from_frozen_graph(
        str(arguments.graph),
        ["image"],
        ["Openpose/concat_stage7"],
        {"image": [1, *WINDOW_PX[::-1], 3]},
    )
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    arguments.output.write_bytes(converter.convert())


if __name__ == "__main__":
    main()
