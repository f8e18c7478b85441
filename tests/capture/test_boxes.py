import pytest

from edge.capture.boxes import read_boxes
from edge.errors import UserError

CLEAN = "1,-1,10.5,20,30,40,0.9,-1,-1,-1\n2,-1,11,21,30,40,0.5,-1,-1,-1\n"


def read(tmp_path, text):
    (tmp_path / "det.txt").write_bytes(text.encode())
    return {frame: rows.tolist() for frame, rows in read_boxes(tmp_path / "det.txt").items()}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", ", "),
        "Boxes, game 2\n\nFrame,Id,Left,Top,Width,Height,Score\n" + CLEAN.replace("\n", "\n,,,,\n"),
        "Score,Top,Left,Frame,Width,Height\n0.9,20,10.5,1,30,40\n0.5,21,11,2,30,40\n",
        "frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n" + CLEAN,
        "2027 final, first half, camera 1\n" + CLEAN,
        "\n".join(reversed(CLEAN.split())),
        '"1","-1","10.5","20","30","40","0.9"\n2.0,7,11,21,30,40,5e-1,\n',
        '1,-1,"10,5",20,30,40,"0,9"\n2,-1,11,21,30,40,"0,5"\n',
        CLEAN + "2,-1,5,5,0,0,0.9\n",
    ],
)
def test_boxes_read_the_same_however_they_were_saved(tmp_path, text):
    assert read(tmp_path, text) == {1: [[10.5, 20, 40.5, 60, 0.9]], 2: [[11, 21, 41, 61, 0.5]]}


@pytest.mark.parametrize(("given", "score"), [("", 1), (",-1", 1), (",87", 0.87)])
def test_missing_scores_and_percentages_are_understood(tmp_path, given, score):
    assert read(tmp_path, f"1,1,0,0,9,9{given}\n")[1][0][4] == score


def test_an_empty_file_means_nobody(tmp_path):
    assert read(tmp_path, "") == {}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (CLEAN + "3,-1,x,1,1,1,1\n", "line 3"),
        (CLEAN + "3,-1,nan,1,1,1,1\n", "line 3"),
        (CLEAN + "3,-1,4\n", "line 3"),
        ("0,-1,1,1,1,1,1\n", "frames count from 1"),
        ("1,-1,n/a,1,9,9,1\n" + CLEAN, "line 1"),
        ("frame,id,x1,y1,x2,y2\n" + CLEAN, "not two corners"),
        ("1,-1,0.2,0.3,0.1,0.2,1\n", "Give pixels"),
        ("some words\n", "has no rows"),
        ("1,-1,1,1,9,9,1\n" * 1001, "the limit is 1000"),
    ],
)
def test_bad_boxes_are_refused_with_the_place(tmp_path, text, said):
    with pytest.raises(UserError, match=said):
        read(tmp_path, text)
