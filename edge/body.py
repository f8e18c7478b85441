"""OpenPose's body: the joints, the limbs between them and where the network puts each."""

from enum import IntEnum

import numpy as np


class Joint(IntEnum):
    """A joint's value is its heatmap channel. Left and right are the person's own."""

    NOSE = 0
    NECK = 1
    RIGHT_SHOULDER = 2
    RIGHT_ELBOW = 3
    RIGHT_WRIST = 4
    LEFT_SHOULDER = 5
    LEFT_ELBOW = 6
    LEFT_WRIST = 7
    RIGHT_HIP = 8
    RIGHT_KNEE = 9
    RIGHT_ANKLE = 10
    LEFT_HIP = 11
    LEFT_KNEE = 12
    LEFT_ANKLE = 13
    RIGHT_EYE = 14
    LEFT_EYE = 15
    RIGHT_EAR = 16
    LEFT_EAR = 17


JOINT_COUNT = len(Joint)

# Limb i runs from LIMBS[i, 0] to LIMBS[i, 1]; its affinity field is channels 2i (x) and 2i + 1 (y).
LIMBS = np.array(
    [
        (Joint.NECK, Joint.RIGHT_HIP),
        (Joint.RIGHT_HIP, Joint.RIGHT_KNEE),
        (Joint.RIGHT_KNEE, Joint.RIGHT_ANKLE),
        (Joint.NECK, Joint.LEFT_HIP),
        (Joint.LEFT_HIP, Joint.LEFT_KNEE),
        (Joint.LEFT_KNEE, Joint.LEFT_ANKLE),
        (Joint.NECK, Joint.RIGHT_SHOULDER),
        (Joint.RIGHT_SHOULDER, Joint.RIGHT_ELBOW),
        (Joint.RIGHT_ELBOW, Joint.RIGHT_WRIST),
        (Joint.RIGHT_SHOULDER, Joint.RIGHT_EAR),
        (Joint.NECK, Joint.LEFT_SHOULDER),
        (Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW),
        (Joint.LEFT_ELBOW, Joint.LEFT_WRIST),
        (Joint.LEFT_SHOULDER, Joint.LEFT_EAR),
        (Joint.NECK, Joint.NOSE),
        (Joint.NOSE, Joint.RIGHT_EYE),
        (Joint.NOSE, Joint.LEFT_EYE),
        (Joint.RIGHT_EYE, Joint.RIGHT_EAR),
        (Joint.LEFT_EYE, Joint.LEFT_EAR),
    ]
)

STRIDE_PX = 8
"""Input pixels per cell of every output map. Cell i is centred on (i + 0.5) * STRIDE_PX."""
