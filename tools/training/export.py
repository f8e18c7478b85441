"""Turn a float checkpoint into the full-integer `.tflite` that Courtside runs."""

import argparse
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tensorflow as tf
import torch
from torch import fx, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from edge.arrays import Floats
from edge.court.sighting import COURT_INPUT_PX, OUTPUTS
from edge.detect.windows import WINDOW_PX
from tools.training.court.network import CourtNet
from tools.training.equalise import equalise
from tools.training.mixture import simulated_stills
from tools.training.network import Backbone, Conv, DepthToSpace, Outputs, PoseNet
from tools.training.stills import read_image, read_labels

CALIBRATION_STILLS = {"basketball": 30, "courts": 30, "coco": 30, "football": 6}
MOST_LOGIT = 6.0
"""The floor's logit reaches 40, which would leave a score few of int8's 256 steps."""


class _LayerTracer(fx.Tracer):
    def is_leaf_module(self, module: nn.Module, name: str) -> bool:
        return isinstance(module, Conv | nn.Conv2d | DepthToSpace)


class _InTensorFlow(fx.Interpreter):
    """Replays the PyTorch graph on TensorFlow tensors, so the architecture is written once."""

    def call_module(self, target: Any, args: Any, kwargs: Any) -> Any:
        layer, (x,) = self.fetch_attr(target), args
        if isinstance(layer, DepthToSpace):
            return tf.nn.depth_to_space(x, 2)
        conv = fuse_conv_bn_eval(layer.conv, layer.bn) if isinstance(layer, Conv) else layer
        weight, strides = conv.weight.detach().numpy(), [1, *conv.stride, 1]
        if conv.groups > 1:
            x = tf.nn.depthwise_conv2d(x, weight.transpose(2, 3, 0, 1), strides, "SAME")
        else:
            x = tf.nn.conv2d(x, weight.transpose(2, 3, 1, 0), strides, "SAME")
        x = tf.nn.bias_add(x, conv.bias.detach().numpy())
        return tf.nn.relu(x) if isinstance(layer, Conv) and layer.relu else x


def _probability(logits: Any) -> Any:
    return tf.sigmoid(tf.clip_by_value(logits / MOST_LOGIT, -1, 1) * MOST_LOGIT)


FINISHES: dict[str, Callable[[Any], Any]] = {
    "joints": tf.sigmoid,
    "people": _probability,
    "seen": _probability,
    # Far from a line or the court these are untrained, and would waste int8's range.
    "offsets": lambda cells: tf.clip_by_value(cells, -1, 1),
    "place": lambda place: tf.clip_by_value(place / 1.2, -1, 1) * 1.2,
}


def as_tensorflow(net: Backbone, names: Sequence[str]) -> Callable[[Any], dict[str, Any]]:
    graph = fx.GraphModule(net, _LayerTracer().trace(net))

    def forward(image: Any) -> dict[str, Any]:
        outputs = zip(names, _InTensorFlow(graph).run(image), strict=True)
        return {name: FINISHES[name](x) if name in FINISHES else x for name, x in outputs}

    return forward


def calibration_images(stills: Path, size_px: tuple[int, int]) -> Iterator[Floats]:
    images = [still.image for still in simulated_stills()[::40]]
    for name, count in CALIBRATION_STILLS.items():
        rows = read_labels(stills / name, "train")
        images += [read_image(stills / name / row["file"]) for row in rows[:: len(rows) // count]]
    for i, image in enumerate(images):
        close_up = image[len(image) // 4 :, : image.shape[1] // 2]
        window = cv2.resize(image if i % 3 else close_up, size_px)
        yield window[None].astype(np.float32) - 128


def export(checkpoint: Path, stills: Path, quantise: bool) -> bytes:
    weights = torch.load(checkpoint, map_location="cpu")
    finds_court = "place.weight" in weights
    net = (CourtNet() if finds_court else PoseNet()).eval()
    net.load_state_dict(weights)
    size_px, names = (COURT_INPUT_PX, OUTPUTS) if finds_court else (WINDOW_PX, Outputs._fields)
    images = list(calibration_images(stills, size_px))
    equalise(net, images)
    module = tf.Module()
    image = tf.TensorSpec((1, *size_px[::-1], 3), tf.float32, "image")
    module.forward = tf.function(as_tensorflow(net, names), [image], autograph=False)
    with tempfile.TemporaryDirectory() as folder:  # a saved model keeps the outputs' names
        tf.saved_model.save(module, folder, module.forward.get_concrete_function())
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        if quantise:
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
            converter.representative_dataset = lambda: ([image] for image in images)
            converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
            converter.inference_input_type = converter.inference_output_type = tf.int8
        return bytes(converter.convert())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, nargs="?", default=Path("models/courtside.pt"))
    parser.add_argument("--output", type=Path, help="default: in models/, named as the checkpoint")
    parser.add_argument("--stills", type=Path, default=Path("../shared/data/stills"))
    parser.add_argument("--float", action="store_true", help="skip quantisation, for comparison")
    arguments = parser.parse_args()
    output = arguments.output or Path("models") / f"{arguments.checkpoint.stem}.tflite"
    output.write_bytes(export(arguments.checkpoint, arguments.stills, not arguments.float))


if __name__ == "__main__":
    main()
