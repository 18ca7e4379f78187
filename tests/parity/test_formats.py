"""Picture files against Pillow. GRABAR_FORMATS names a folder to check in place of ours."""

import io
import os
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from benchmarks.form import BUILD

Pixels = NDArray[np.uint8]
SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tga"}
# How grabar names the kinds that libjpeg-turbo cannot decode.
UNDECODABLE = ("12-bit JPEG is not read", "lossless or hierarchical JPEG is not read")


def decoded(paths: list[Path]) -> Iterator[Pixels | str]:
    command = [BUILD / "tests/parity/picture_probe", *paths]
    output = io.BytesIO(subprocess.run(command, check=True, capture_output=True).stdout)
    for line in output:
        if line.startswith(b"!"):
            yield line[1:].decode().strip()
        else:
            width, height = map(int, line.split())
            yield np.frombuffer(output.read(4 * width * height), np.uint8).reshape(height, width, 4)


def shown(path: Path) -> Pixels:
    with Image.open(path) as stored:
        picture = ImageOps.exif_transpose(stored)
    if picture.mode != "I;16":
        return np.asarray(picture.convert("RGBA"))
    # Pillow keeps 16 bits of grey, and would clip them in converting.
    values = np.asarray(picture)
    alpha = 255 * (values != picture.info.get("transparency", -1))
    return np.dstack([values >> 8] * 3 + [alpha]).astype(np.uint8)


def write_by_pillow(folder: Path, rng: np.random.Generator) -> None:
    colour = Image.fromarray(rng.integers(256, size=(21, 37, 4), dtype=np.uint8))
    kinds: list[tuple[str, str, dict[str, Any]]] = [
        *(("png", mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")),
        *(("png", "P", {"bits": bits, "transparency": 1}) for bits in (1, 2, 4)),
        ("png", "L", {"transparency": 128}),
        *(("jpg", mode, {"progressive": p}) for mode in ("L", "RGB", "CMYK") for p in (0, 1)),
        *(("jpg", "RGB", {"subsampling": s, "restart_marker_rows": 1}) for s in range(3)),
        ("jpg", "RGB", {"keep_rgb": True}),
        *(("bmp", mode, {}) for mode in ("1", "L", "P", "RGB")),
        *(("tga", mode, {"rle": r}) for mode in ("L", "LA", "P", "RGB", "RGBA") for r in (0, 1)),
        ("tga", "RGB", {"orientation": 1}),
    ]
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        kinds += [(suffix, "RGB", {"exif": exif}) for suffix in ("png", "jpg")]
    for number, (suffix, mode, options) in enumerate(kinds):
        colours = 1 << options.get("bits", 8)
        picture = colour.convert("RGB").quantize(colours) if mode == "P" else colour.convert(mode)
        picture.save(folder / f"{number}-{mode}.{suffix}", **options)
    Image.fromarray(rng.integers(1 << 16, size=(5, 7), dtype=np.uint16)).save(folder / "deep.png")


def write_rle_bmp(path: Path, bits: int, rng: np.random.Generator) -> None:
    """Each row has a run of 5, then 6 pixels as they are, then a run of 3."""
    stored = 6 * bits // 8
    rows = b"".join(
        b"\5%b\0\6%b\3%b\0\0" % (rng.bytes(1), rng.bytes(stored + stored % 2), rng.bytes(1))
        for _ in range(9)
    )
    palette = rng.bytes(4 << bits)
    start = 54 + len(palette)
    header = struct.pack("<2sI4xIIiiHHI20x", b"BM", 0, start, 40, 14, 9, 1, bits, 8 // bits)
    path.write_bytes(header + palette + rows + b"\0\1")


def write_undecodable(folder: Path) -> None:
    file = io.BytesIO()
    Image.new("L", (8, 8)).save(file, "jpeg")
    frame = b"\xff\xc0\0\x0b\x08"
    (folder / "12-bit.jpg").write_bytes(file.getvalue().replace(frame, b"\xff\xc1\0\x0b\x0c"))
    (folder / "lossless.jpg").write_bytes(file.getvalue().replace(frame, b"\xff\xc3\0\x0b\x08"))


def test_every_file_reads_as_pillow_shows_it(tmp_path: Path) -> None:
    folder = Path(os.environ.get("GRABAR_FORMATS", tmp_path))
    if folder == tmp_path:
        rng = np.random.default_rng(1)
        write_by_pillow(folder, rng)
        write_undecodable(folder)
        for bits in (4, 8):
            write_rle_bmp(folder / f"rle{bits}.bmp", bits, rng)
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)
    faults: list[str] = []
    refused: list[str] = []
    for path, ours in zip(paths, decoded(paths), strict=True):
        if isinstance(ours, str):
            (refused if ours.startswith(UNDECODABLE) else faults).append(f"{path.name}: {ours}")
        elif not np.array_equal(ours, shown(path)):
            faults.append(f"{path.name}: the pixels differ")
    print(f"{len(paths) - len(faults) - len(refused)} of {len(paths)} match; refused: {refused}")
    assert paths
    assert not faults
    assert folder != tmp_path or len(refused) == len(UNDECODABLE)
