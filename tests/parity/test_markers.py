"""Markers, calibrations and poses, against OpenCV."""

import json
import re
import struct
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pytest

from benchmarks.contenders import Command, Word
from benchmarks.form import grabar
from benchmarks.marker_scenes import (
    Conditions,
    Marker,
    corner_errors,
    dictionary_named,
    make_scene,
    opencv_markers,
)

SQUARE = np.array([[-1, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]]) * 0.025
MATRIX = np.array([[520, 0, 325.5], [0, 515, 236.25], [0, 0, 1]])
LENSES = {
    "yml": [-0.28, 0.09, 0.001, -0.002, 0.01],
    "xml": [0.9, 0.2, 0.001, 0.002, 0.01, 1.1, 0.3, 0.02, 0.002, 0.001, -0.003, 0.001, 0, 0],
    "json": [0.05, -0.02, 0.01, -0.002],
}


def track(picture: Path, *options: Word) -> dict[str, Any]:
    folder = picture.with_suffix("")
    Command(grabar("track", "-q", picture, "-o", folder, *options)).run()
    return dict(json.loads(next(folder.glob("*.json")).read_text()))


def markers_in(fields: dict[str, Any]) -> list[Marker]:
    return [Marker(marker["id"], np.array(marker["corners"])) for marker in fields["markers"]]


@pytest.mark.parametrize("side", [4, 5, 6, 7])
@pytest.mark.parametrize("count", [50, 1000])
def test_every_code_is_read_from_every_side(side: int, count: int, tmp_path: Path) -> None:
    name, size = f"{side}x{side}_{count}", 3 * (side + 2)
    dictionary, pitch = dictionary_named(name), size + 7
    sheet, truth = np.full((25 * pitch + 7, 40 * pitch + 7), 255, np.uint8), []
    for number in range(1000):
        x, y = 7 + number % 40 * pitch, 7 + number // 40 * pitch
        face = dictionary_named(f"{side}x{side}_1000").generateImageMarker(number, size)
        sheet[y : y + size, x : x + size] = np.rot90(face, number)
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size + [x - 0.5, y - 0.5]
        truth.append(np.roll(corners, number, axis=0))
    cv2.imwrite(str(tmp_path / "sheet.png"), sheet)
    found = markers_in(track(tmp_path / "sheet.png", "--dictionary", name))
    assert [marker.id for marker in found] == list(range(len(dictionary.bytesList)))
    np.testing.assert_allclose([marker.corners for marker in found], truth[:count], atol=0.01)


def test_corners_are_nearer_the_truth_than_opencvs(tmp_path: Path) -> None:
    picture, truth = make_scene(1, (640, 480), "5x5_100", 12, Conditions())
    cv2.imwrite(str(tmp_path / "scene.png"), picture)
    ours = markers_in(track(tmp_path / "scene.png", "--dictionary", "5x5_100"))
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    theirs = opencv_markers(cv2.aruco.ArucoDetector(dictionary_named("5x5_100"), settings), picture)
    assert len(ours) == len(truth)
    assert max(corner_errors(theirs, ours)) < 1
    assert max(corner_errors(truth, ours)) < min(corner_errors(truth, theirs))


@pytest.mark.parametrize("extension", LENSES)
def test_poses_match_solvepnp_through_a_saved_lens(extension: str, tmp_path: Path) -> None:
    lens, fisheye = np.array(LENSES[extension]), extension == "json"
    camera = tmp_path / f"camera.{extension}"
    file = cv2.FileStorage(str(camera), cv2.FILE_STORAGE_WRITE)
    file.writeComment("flags: +fix_aspectRatio")
    for key, value in ("image_width", 640), ("image_height", 480), ("fisheye_model", int(fisheye)):
        file.write(key, value)
    file.write("camera_matrix", MATRIX)
    file.write("distortion_coefficients", lens)
    file.release()

    project: Any = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    turn, place = np.array([2.5, 0.5, 0.4]), np.array([0.11, -0.07, 0.3])
    corners = project(SQUARE[None], turn, place, MATRIX, lens)[0].reshape(4, 2)
    face = dictionary_named("6x6_250").generateImageMarker(3, 80)
    square = np.array([[0, 0], [80, 0], [80, 80], [0, 80]], np.float32) - np.float32(0.5)
    warp = cv2.getPerspectiveTransform(square, corners.astype(np.float32))
    picture = cv2.warpPerspective(face, warp, (640, 480), borderValue=[255])
    cv2.imwrite(str(tmp_path / "view.png"), picture)

    fields = track(tmp_path / "view.png", "--camera", camera, "--dictionary", "6x6_250")
    solve: Any = cv2.fisheye.solvePnP if fisheye else cv2.solvePnP
    _, their_turn, their_place = solve(
        SQUARE[None], markers_in(fields)[0].corners[None], MATRIX, lens
    )
    pose = np.array(fields["pose"])
    np.testing.assert_allclose(pose[:3, :3], cv2.Rodrigues(their_turn)[0], atol=5e-4)
    np.testing.assert_allclose(pose[:3, 3], their_place.ravel(), atol=3e-5)
    np.testing.assert_allclose(pose[:3, 3], place, atol=1e-3)


def test_printed_markers_are_opencvs_at_their_true_size(tmp_path: Path) -> None:
    for extension in ("png", "svg", "pdf"):
        options = ["--print", "7", "--dictionary", "5x5_50", "--marker-size", "0.042"]
        Command(grabar("track", *options, "-o", tmp_path / f"marker.{extension}")).run()
    cells = np.pad(dictionary_named("5x5_50").generateImageMarker(7, 7), 1, constant_values=255)
    black = {(x, y) for y, x in np.argwhere(cells == 0).tolist()}

    png = (tmp_path / "marker.png").read_bytes()
    picture = np.asarray(cv2.imread(str(tmp_path / "marker.png"), cv2.IMREAD_GRAYSCALE))
    cell, (per_metre,) = len(picture) // 9, struct.unpack_from(">I", png, png.index(b"pHYs") + 4)
    assert (picture == np.kron(cells, np.ones((cell, cell)))).all()
    assert 7 * cell / per_metre == pytest.approx(0.042, rel=1e-4)

    svg, pdf = (tmp_path / "marker.svg").read_text(), (tmp_path / "marker.pdf").read_text()
    assert re.search(r'width="(\d+)mm".*viewBox="0 0 \1 ', svg)
    assert "scale(6)" in svg
    assert {(int(x), int(y)) for x, y in re.findall(r"M(\d) (\d)h1", svg)} == black
    scales = [float(scale) for scale in re.findall(r"([\d.]+) 0 0 \S+ \S+ \S+ cm", pdf)]
    assert 7 * np.prod(scales) / 72 * 0.0254 == pytest.approx(0.042, rel=1e-4)
    assert {(int(x), int(y)) for x, y in re.findall(r"(\d) (\d) 1 1 re", pdf)} == black
    for number, offset in enumerate(re.findall(r"(\d{10}) 00000 n", pdf), 1):
        assert pdf.startswith(f"{number} 0 obj", int(offset))
