"""The command lines of the `commands` row, and the inputs that grabar cannot make for itself."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.form import Size
from benchmarks.rows import annotations, coco, pano


class Scale(NamedTuple):
    """A line names a field in braces."""

    photo: Size
    frame: Size
    tuple_size: Size
    frames: int
    drive: int
    tuples: int
    copies: int
    steps: int
    pictures: int
    triangles: int
    views: int


SMALL = Size(160, 120)
TINY = Scale(SMALL, SMALL, SMALL, 3, 3, 2, 4, 1, 1, 32, 12)
LARGE = Scale(
    Size(4000, 3000), Size(1920, 1080), Size(320, 320), 30, 6, 200, 20000, 10, 1000, 500000, 12
)

PHOTO = "{photo}"
CLIP = "{frames} of {frame}"
DRIVE = "{drive} of {frame}"
TUPLES = "{tuples} of {tuple_size}"
COPIES = "{copies} samples"
MESH = "{triangles} triangles"
STEPS = "{steps} steps"

CASES = [
    (TUPLES, "synth -n {tuples} --size {tuple_size} --depth -o tuples.tar"),
    (PHOTO, "synth -n 1 --size {photo} -o photo"),
    (MESH, "synth -n 2 --mesh ball.obj --mesh-size 0.07"),
    (CLIP, "synth --scene grab -n {frames} --size {frame} -o grab.tar"),
    (DRIVE, "synth --scene street -n {drive} --size {frame} --keep image -o drive.tar"),
    (CLIP, "data cat grab.tar --keep image -o clip.mp4"),
    (CLIP, "data cat clip.mp4"),
    (CLIP, "data cat clip.mp4 --frames ::10"),
    (CLIP, "data cat clip.mp4 -o frames"),
    (CLIP, "data sheet grab.tar -o sheet.png"),
    (COPIES, "data ls copies"),
    (COPIES, "data check copies"),
    (COPIES, "data cat copies -o copies.tar"),
    (COPIES, "data cat copies.tar --keep hand -o hands"),
    (COPIES, "data shuffle copies.tar"),
    (COPIES, "data split copies.tar --parts a.tar=9,b.tar=1 -o parts"),
    (TUPLES, "label tuples.tar --sensor filtered --as pred"),
    (TUPLES, "label tuples.tar --joints own --force"),
    ("{pictures} of 640x480", "label set/photos --annotations set/coco.json --as classes"),
    (STEPS, "train tuples.tar --steps {steps} -o hand.safetensors"),
    (STEPS, "train --task scene streets.tar --steps {steps} -o scene.safetensors"),
    (PHOTO, "infer --image photo.jpg --object can.png -o photo.tar"),
    (PHOTO, "infer -m scene photo.jpg"),
    (TUPLES, "infer tuples.tar -o predicted.tar"),
    (TUPLES, "infer tuples.tar --use-hand"),
    (CLIP, "infer grab.tar -o grabbed.tar"),
    (TUPLES, "odsc predicted.tar"),
    (CLIP, "odsc grabbed.tar --worst worst.png"),
    (COPIES, "odsc --hand hands --pred-hand hand.png"),
    (PHOTO, "render can photo.jpg --fov 65 --at 0,0,0.4"),
    (MESH, "render ball.obj photo.jpg --fov 65 --at 0,0,0.4 --mesh-size 0.1"),
    (CLIP, "render can frames --fov 65 --at 0,0,0.4"),
    (PHOTO, "track photo.jpg"),
    (CLIP, "track grab.tar"),
    (CLIP, "track grab.tar --joints own"),
    (CLIP, "track clip.mp4 --fov 60 --hold phone"),
    (DRIVE, "flow drive.tar"),
    (DRIVE, "depth drive.tar"),
    (PHOTO, "compose photo.tar -o composite.png"),
    (PHOTO, "compose photo.tar -o composite.jpg"),
    (CLIP, "compose grabbed.tar --keep composite -o composites"),
    ("{views} of {photo}", "pano circle -o circle.jpg"),
    (CLIP, "pano clip.mp4 --detections boxes.jsonl -o pano.png"),
    ("{pictures} x 100 boxes", "timeline --truth coco/truth.json --detections coco/found.json"),
    (CLIP, "timeline clip.mp4 --detections boxes.jsonl -o timeline.png"),
    (CLIP, "view clip.mp4 --detections boxes.jsonl --panoramas 1 -o report.html"),
    (None, "track --print 0 -o marker.pdf"),
    (None, "model info"),
    (None, "model export hand --net hand -o hand.onnx"),
    (None, "model new --arch paper -o paper.safetensors"),
    (TUPLES, "synth -n {tuples} --size {tuple_size} | infer | odsc"),
    (CLIP, "render can clip.mp4 --fov 65 --at 0,0,0.4 | infer | compose -o ar.mp4"),
    (DRIVE, "infer -m scene drive.tar | depth | render temple --at 4,0,20 | compose"),
]
"""What the large input is, if there is one, and the line. It may read what another line writes."""

MORE_INPUTS = [
    "synth --scene street -n 4 --size 160x120 -o streets.tar",
    "synth -n 1 --size 64 --keep image,object,hand,mask -o one",
]


def only(folder: Path, layer: str) -> Path:
    return next(folder.glob(f"*.{layer}.png"))


def write_ball(file: Path, scale: Scale) -> None:
    side = round((scale.triangles / 2) ** 0.5)
    down, around = np.indices((side + 1, side + 1)).reshape(2, -1) * np.pi / side * [[1], [2]]
    points = [np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)]
    first = (np.arange(side)[:, None] * (side + 1) + np.arange(side) + 1).reshape(-1, 1)
    with file.open("w") as text:
        np.savetxt(text, np.transpose(points), "v %.6f %.6f %.6f")
        np.savetxt(text, first + np.array([0, 1, side + 2, side + 1]), "f %d %d %d %d")


def link_copies(folder: Path, scale: Scale) -> None:
    folder.mkdir()
    for file in (folder.parent / "one").iterdir():
        for copy in range(scale.copies):
            if copy % 10000 == 0:  # a file system limits the links to one file
                (original := folder.parent / f"{copy}-{file.name}").write_bytes(file.read_bytes())
            (folder / f"{copy}.{file.name.partition('.')[2]}").hardlink_to(original)


def write_circle(folder: Path, scale: Scale) -> None:
    for file in pano.paint_circle(folder, Size(640, 480), scale.views).iterdir():
        view = cv2.resize(np.asarray(cv2.imread(str(file))), max(scale.photo, Size(320, 240)))
        cv2.imwrite(str(file), view)


def write_boxes(file: Path, scale: Scale) -> None:
    boxes = [
        {"label": f"thing {i}", "confidence": 0.9, "xyxyn": [i / 12, 0.2, i / 12 + 0.1, 0.5]}
        for i in range(10)
    ]
    records = ({"frame": frame, "boxes": boxes} for frame in range(scale.frames))
    file.write_text("\n".join(map(json.dumps, records)))


def write_coco(folder: Path, scale: Scale) -> None:
    folder.mkdir()
    coco.make_set(folder / "truth.json", folder / "found.json", scale.pictures)


def write_jpeg(file: Path, _: Scale) -> None:
    cv2.imwrite(str(file), np.asarray(cv2.imread(str(only(file.parent / "photo", "image")))))


MAKERS: dict[str, tuple[str | None, Callable[[Path, Scale], object]]] = {
    "photo.jpg": ("photo", write_jpeg),
    "can.png": ("photo", lambda file, _: file.hardlink_to(only(file.parent / "photo", "object"))),
    "hand.png": ("one", lambda file, _: file.hardlink_to(only(file.parent / "one", "hand"))),
    "copies": ("one", link_copies),
    "ball.obj": (None, write_ball),
    "circle": (None, write_circle),
    "boxes.jsonl": (None, write_boxes),
    "coco": (None, write_coco),
    "set": (None, lambda folder, scale: annotations.make_set(folder, scale.pictures)),
}
"""For each input, that which it is made from, and how."""
