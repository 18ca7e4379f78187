"""grabar-label --edit as a user meets it. Pictures of the page are left in build/screenshots."""

import http.client
import json
import subprocess
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from numpy.typing import NDArray
from PIL import Image

from benchmarks.form import BUILD
from browser.chromium import PATIENCE, Page, serving

LABEL = str(BUILD / "bin" / "grabar-label")
WIDTH, HEIGHT = 160, 120
Y, X = np.mgrid[:HEIGHT, :WIDTH] + 0.5
# Two slanted fingers of different tones, across an upright object.
UPPER = (abs(Y - 40 - X / 8) < 10) & (X < 130)
LOWER = (abs(Y - 60 - X / 8) <= 10) & (X < 130) & ~UPPER
HAND = UPPER | LOWER
OBJECT = (abs(X - 80) < 30) & (abs(Y - 60) < 50)
ODD_KEY = '<b>"it\'s" 手 & co'

Mask = NDArray[np.bool_]
Locate = Callable[[float, float], tuple[float, float]]


def save(path: Path, pixels: NDArray[np.generic]) -> None:
    Image.fromarray(pixels.astype(np.uint8)).save(path)


def mask_with(front: Mask, hand: Mask = HAND) -> NDArray[np.int64]:
    return np.where(hand & (front | ~OBJECT), 2, OBJECT.astype(np.int64))


def add_sample(folder: Path, key: str, doubt: float) -> None:
    """Its prediction has the object in front everywhere."""
    tones = np.array([[60, 80, 90], [225, 170, 140], [170, 115, 95]])[UPPER + 2 * LOWER]
    noise = np.random.default_rng(1).normal(0, 2, tones.shape)
    save(folder / f"{key}.image.png", tones + X[..., None] / 8 + noise)
    save(folder / f"{key}.object.png", OBJECT[..., None] * np.array([90, 200, 120, 255]))
    save(folder / f"{key}.pred-hand.png", HAND * 255)
    save(folder / f"{key}.pred.png", mask_with(~OBJECT))
    save(folder / f"{key}.pred-prob.png", HAND * np.where(OBJECT, 255 * doubt, 255))


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    (folder := tmp_path / "set").mkdir()
    for key, doubt in {"a": 0.1, "b": 0.4, ODD_KEY: 0.2, "done": 0.45}.items():
        add_sample(folder, key, doubt)
    save(folder / "done.hand.png", HAND * 255)
    save(folder / "done.mask.png", mask_with(UPPER))
    (folder / "done.json").write_text('{"label": {"source": "joints"}, "mine": 1}')
    return folder


def editor(folder: Path, *options: str, status: int = 0) -> AbstractContextManager[str]:
    return serving([LABEL, "--edit", str(folder), "-j1", *options], status)


def ask(url: str, path: str, body: bytes | None = None, **headers: str) -> tuple[int, bytes]:
    """A path that starts with a slash leaves out the token."""
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=PATIENCE)
    target = path if path.startswith("/") else parts.path + path
    connection.request("GET" if body is None else "PUT", target, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def revision_of(url: str, index: int) -> str:
    return str(json.loads(ask(url, f"samples/{index}")[1].split(b"\n")[0])["revision"])


def put(url: str, index: int, marks: NDArray[np.generic]) -> int:
    path = f"samples/{index}/{revision_of(url, index)}"
    return ask(url, path, marks.astype(np.uint8).tobytes())[0]


def read(path: Path) -> NDArray[np.uint8]:
    return np.asarray(Image.open(path))


def contents(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def show_whole(page: Page) -> Locate:
    """Gives the place on the screen of a point of the photo."""
    page.press("0")
    box = page.value("document.getElementById('stage').getBoundingClientRect().toJSON()")
    scale = min((box["width"] - 56) / WIDTH, (box["height"] - 112) / HEIGHT)
    page.wait_for("zoom", f"{100 * scale:.0f}%")
    left = box["left"] + (box["width"] - scale * WIDTH) / 2
    top = box["top"] + (box["height"] - scale * HEIGHT) / 2
    return lambda x, y: (left + scale * x, top + scale * y)


def test_tools_paint_the_overlap_and_save_each_stroke(page: Page, folder: Path) -> None:
    (shots := BUILD / "screenshots").mkdir(exist_ok=True)
    before = contents(folder)

    def saved() -> NDArray[np.uint8]:
        page.wait_for("saving", "Saved")
        return read(folder / "b.mask.png")

    with editor(folder) as url:
        page.requests.clear()
        page.call("Page.navigate", url=url)
        page.wait_for("saving", "Its prediction")
        keys = page.value("[...document.querySelectorAll('.row span')].map(s => s.textContent)")
        assert keys == ["b", ODD_KEY, "a", "done"]
        at = show_whole(page)
        assert contents(folder) == before

        page.drag(at(20, 55), at(140, 55))
        stroke = abs(Y - 55) < 2
        assert (saved() == mask_with(stroke)).all()
        assert (read(folder / "b.hand.png") == HAND * 255).all()
        label = json.loads((folder / "b.json").read_text())["label"]
        assert label == {"source": "editor", "start": "pred", "hand": "drawn"}

        page.press("p")
        for corner in [(60, 0), (70, 0), (70, 119), (60, 119)]:
            page.drag(at(*corner))
        page.screenshot(shots / "label-polygon.png")
        page.press("Enter")
        both = stroke | (abs(X - 65) < 5)
        assert (saved() == mask_with(both)).all()
        page.press("Ctrl+z")
        assert (saved() == mask_with(stroke)).all()
        page.press("Ctrl+y")
        assert (saved() == mask_with(both)).all()
        page.press("2", "a")
        assert (saved() == mask_with(~OBJECT)).all()

        page.press("1", "f")
        page.mouse("Moved", at(80, 50))
        page.screenshot(shots / "label-fill.png")
        page.drag(at(80, 50))
        wrong = saved() != mask_with(UPPER)
        assert wrong.sum() <= 60  # a pixel along the edge, which is 60 long
        assert (abs(Y - 50 - X / 8)[wrong] < 1.5).all()

        # Zooming keeps the point under the pointer, so a dab there lands where it would have.
        page.press("b", "h")
        page.mouse("Wheel", at(20, 45), deltaX=0, deltaY=-120)
        page.settle()
        page.drag(at(20, 45), button="right")
        saved()
        hand = HAND & (np.hypot(X - 20, Y - 45) > 2)
        assert (read(folder / "b.hand.png") == hand * 255).all()
        assert read(folder / "b.mask.png")[45, 20] == 0

        page.press("Enter")
        page.wait_for("key", ODD_KEY)
        page.wait_for("saving", "Its prediction")
        page.press("Enter")
        page.wait_for("done", "3 of 4")
        assert (read(folder / f"{ODD_KEY}.mask.png") == mask_with(~OBJECT)).all()
        page.press("ArrowRight")
        page.wait_for("notice", "--force")
        page.drag(at(80, 50), at(80, 80))
        page.press("a", "Enter", "?")
        page.screenshot(shots / "label-keys.png")
        assert not page.faults
        assert all(request.startswith(url) for request in page.requests)

    after = contents(folder)
    assert all(after[name] == data for name, data in before.items())
    written = {f"{key}.{end}" for key in ("b", ODD_KEY) for end in ("hand.png", "mask.png", "json")}
    assert set(after) - set(before) == written
    subprocess.run([BUILD / "bin" / "grabar-data", "check", folder], check=True)


def test_a_refused_save_is_shown_and_loses_no_label(page: Page, folder: Path) -> None:
    with editor(folder) as url:
        page.call("Page.navigate", url=url + "#1")
        page.wait_for("saving", "Its prediction")
        assert put(url, 0, HAND + 2 * LOWER) == 200  # as another window would
        page.press("a")
        page.wait_for("notice", "b is not saved: its label was changed")
        assert (read(folder / "b.mask.png") == mask_with(LOWER)).all()
        page.press("Shift+r")
        page.wait_for("saving", "Its own label")
        page.press("a")
        page.wait_for("saving", "Saved")
        assert (read(folder / "b.mask.png") == mask_with(HAND)).all()


def test_only_its_own_page_is_answered(folder: Path) -> None:
    before = contents(folder)
    with editor(folder) as url:
        parts = urlsplit(url)
        assert parts.hostname == "127.0.0.1"
        sockets = Path("/proc/net/tcp").read_text()
        assert f"0100007F:{parts.port:04X} 00000000:0000 0A" in sockets
        assert ask(url, "samples", Host=f"localhost:{parts.port}")[0] == 200
        assert ask(url, "samples", Host=f"example.test:{parts.port}")[0] == 403
        assert ask(url, "samples", Origin="http://example.test")[0] == 403
        for path in ("/", "/samples", f"/{'0' * 32}/samples", "../samples"):
            assert ask(url, path)[0] == 403
        for path in ("a.image.png", "samples/4", "samples/-1", "samples/", "samples/0/x"):
            assert ask(url, path)[0] == 404
        assert put(url, 0, HAND[1:]) == 409
        taken = [LABEL, "--edit", str(folder), "--port", str(parts.port)]
        assert b"in use" in subprocess.run(taken, capture_output=True, timeout=PATIENCE).stderr
    assert contents(folder) == before


def test_labels_are_replaced_only_with_force(folder: Path) -> None:
    save(folder / "a.hand.bmp", HAND * 255)
    with editor(folder, "--order", "name") as url:
        assert put(url, 3, HAND + 2 * LOWER) == 409
        assert put(url, 1, UPPER * 3) == 409
        assert put(url, 1, HAND * 3) == 200
    assert (read(folder / "done.mask.png") == mask_with(UPPER)).all()
    assert not (folder / "a.hand.png").exists()

    with editor(folder, "--order", "name", "--force") as url:
        assert put(url, 3, HAND + 2 * LOWER) == put(url, 3, HAND + 2 * LOWER) == 200
        assert put(url, 1, LOWER * 3) == put(url, 1, UPPER * 3) == 200
    assert (read(folder / "done.mask.png") == mask_with(LOWER)).all()
    assert json.loads((folder / "done.json").read_text()) == {
        "mine": 1,
        "label": {
            "source": "editor",
            "start": "label",
            "hand": "given",
            "previous": {"source": "joints"},
        },
    }
    assert (read(folder / "a.mask.png") == mask_with(UPPER, UPPER)).all()
    assert not (folder / "a.hand.bmp").exists()


def test_it_goes_on_with_its_own_labels(folder: Path) -> None:
    save(folder / "a.hand.png", HAND * 255)
    with editor(folder, "--order", "name") as url:
        assert put(url, 1, HAND * 3) == put(url, 2, HAND * 3) == 200
    with editor(folder) as url:
        listed = json.loads(ask(url, "samples")[1])["samples"]
        assert [row["status"] for row in listed] == ["unlabelled", "saved", "saved", "locked"]
        assert put(url, 1, UPPER * 3) == 409  # its hand was given
        assert put(url, 1, HAND + 2 * LOWER) == put(url, 2, UPPER * 3) == 200
    assert (read(folder / "a.mask.png") == mask_with(LOWER)).all()
    assert (read(folder / "b.mask.png") == mask_with(UPPER, UPPER)).all()


def test_links_lead_to_no_other_file(folder: Path, tmp_path: Path) -> None:
    (elsewhere := tmp_path / "elsewhere").mkdir()
    add_sample(elsewhere, "far", 0.3)
    (folder / "sub").symlink_to(elsewhere)
    (folder / "a.mask.png").symlink_to(elsewhere / "far.pred.png")
    (folder / "b.mask.png").symlink_to(folder / "done.mask.png")
    before = contents(elsewhere)
    with editor(folder, "--order", "name", "--force") as url:
        for index in (1, 4):
            assert b"leads out of the dataset" in ask(url, f"samples/{index}")[1]
            assert ask(url, f"samples/{index}/{0:016}", bytes(WIDTH * HEIGHT))[0] == 500
        assert put(url, 2, HAND * 3) == 500
    with editor(folder, "--force", "--keep-going", status=1) as url:
        assert len(json.loads(ask(url, "samples")[1])["samples"]) == 3
    assert contents(elsewhere) == before
    assert (read(folder / "done.mask.png") == mask_with(UPPER)).all()


def test_it_starts_from_the_model(tmp_path: Path) -> None:
    def run(name: str, *words: str | Path) -> None:
        subprocess.run([BUILD / "bin" / f"grabar-{name}", "-j1", *words], check=True)

    bare, predicted = tmp_path / "bare", tmp_path / "predicted"
    run("synth", "-n", "1", "--size", "128", "--keep", "image,object", "-o", bare)
    run("infer", bare, "-o", predicted)
    with editor(bare) as url:
        head, planes = ask(url, "samples/0")[1].split(b"\n", 1)
        assert json.loads(head)["start"] == "model"
        assert put(url, 0, np.frombuffer(planes, np.uint8).reshape(9, -1)[7]) == 200
    for ours, theirs in (("mask", "pred"), ("hand", "pred-hand")):
        [saved], [expected] = bare.glob(f"*.{ours}.png"), predicted.glob(f"*.{theirs}.png")
        assert (read(saved) == read(expected)).all()
