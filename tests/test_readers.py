"""Each reader of a typed file, fuzzed: it reads the file or refuses it, and does nothing else."""

import numpy as np
import pytest

from edge import configuring
from edge.capture.boxes import read_boxes
from edge.court.points import read_points
from edge.errors import UserError
from edge.review.after.names import read_names

SITE = b'budget = 2\nweb = 80\n[[camera]]\nname = "a"\nsource = "b"\npitch-size = "100x64"\n'
READERS = {
    "boxes": (read_boxes, b"frame,id,x,y,w,h,score\n1,1,10,20,30,40,0.9\n2,1,10,20,30,40,0.9\n"),
    "points": (read_points, b"u_px,v_px,x_m,y_m\n10,20,-3.5,\n30,40,5,6\n"),
    "names": (read_names, b'id,name,team,session\n1 2,"Al",a,1\n3,Bo,,\n'),
    "configuration": (lambda path: configuring.load({}, path), SITE),
}


@pytest.mark.parametrize(("read", "sample"), READERS.values(), ids=READERS)
def test_a_damaged_file_is_read_or_refused(read, sample, tmp_path):
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(1000):
        damaged = np.frombuffer(sample, np.uint8).copy()
        damaged[rng.integers(len(sample), size=2)] = rng.choice(
            list(b'09e-.,;"[]=# \t\r\n\0\xff'), 2
        )
        (tmp_path / "f").write_bytes(damaged.tobytes())
        try:
            outcomes.add(read(tmp_path / "f") is not None)
        except UserError:
            outcomes.add(False)
    assert outcomes == {True, False}
