"""grabar-view as a user meets it. Pictures of the page are left in build/screenshots."""

import json
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from benchmarks.form import BUILD
from browser.chromium import PATIENCE, Page, serving

VIEW = str(BUILD / "bin" / "grabar-view")
WIDTH, HEIGHT, COUNT = 256, 144, 48
PAN, ROLL = 3, 5  # pixels a frame: of the camera, and of the ball along the wall
BLANK, WORST = 36, range(20, 28)
ODD = '</script><img src=x onerror="alert(1)"> it\'s 手'
NAME = '<b>"it\'s" 手 & co'
LABELS = [ODD, "ball", "cup"]

Box = tuple[int, int, int, int]
Point = tuple[float, float]


def ball(frame: int) -> Box:
    return 20 + (ROLL - PAN) * frame, 100, 44 + (ROLL - PAN) * frame, 124


def cup(frame: int) -> Box:
    return 190 - PAN * frame, 30, 230 - PAN * frame, 70


def write_video(path: Path) -> None:
    random = np.random.default_rng(1)
    wall = np.full((HEIGHT, WIDTH + PAN * COUNT, 3), 110, np.uint8)
    for _ in range(500):
        x, y = random.integers(0, wall.shape[1]), random.integers(0, HEIGHT)
        width, height = random.integers(4, 18, 2)
        wall[y : y + height, x : x + width] = random.integers(20, 200) + random.integers(0, 40, 3)
    frames = np.stack([wall[:, PAN * n : PAN * n + WIDTH] for n in range(COUNT)])
    for n, frame in enumerate(frames):
        left, top, right, bottom = ball(n)
        frame[top:bottom, left:right] = (255, 0, 0)
    frames[BLANK] = 128
    source = f"-f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r 10 -i -"
    options = f"-v error {source} -pix_fmt yuv420p -crf 15 -g 10 -preset veryfast".split()
    subprocess.run(["ffmpeg", *options, path], input=frames.tobytes(), check=True)


def write_log(path: Path, flawed: bool) -> None:
    """The flawed detector doubles the ball once, sees a ghost a while, and then loses the cup."""
    records = []
    for n in range(COUNT):
        found = [("ball", 0.9, ball(n))]
        found += [] if flawed and n >= 40 else [("cup", 0.6, cup(n))]
        found += [("ball", 0.2, (200, 110, 220, 130))] if flawed and n == 6 else []
        for left in (60, 100) if flawed and n in WORST else ():
            found.append((ODD, 0.4, (left, 5, left + 20, 25)))
        values = [
            {
                "label": label,
                "confidence": score,
                "xyxyn": list(np.divide(box, [WIDTH, HEIGHT] * 2)),
            }
            for label, score, box in found
        ]
        records.append({"timestamp": f"{1700000000000 + 100 * n}-0", "values": values})
    path.write_text(json.dumps(records))


@pytest.fixture(scope="module")
def command(tmp_path_factory: pytest.TempPathFactory) -> list[str]:
    folder = tmp_path_factory.mktemp("clip")
    write_video(video := folder / f"{NAME}.mp4")
    write_log(flawed := folder / "<i>old.json", flawed=True)
    write_log(sound := folder / "new.json", flawed=False)
    truth = [
        {"frame": n, "text_prompt": label, "box": [box]}
        for n in range(COUNT)
        for label, box in (("ball", ball(n)), ("cup", cup(n)))
    ]
    (folder / "truth.json").write_text(json.dumps(truth))
    files = [video, "--detections", flawed, "--detections", sound, "--truth", folder / "truth.json"]
    return [VIEW, *map(str, files), "-j1", "--missing-after=3", "--stretch-length=8"]


@pytest.fixture(scope="module")
def url(command: list[str]) -> Iterator[str]:
    with serving(command) as address:
        yield address


def visit(page: Page, address: str, frame: int = 0) -> None:
    page.call("Page.navigate", url="about:blank")
    page.requests.clear()
    page.call("Page.navigate", url=address)
    at_frame(page, frame)


def wait(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.03)


def until(page: Page, expression: str) -> None:
    wait(lambda: page.value(expression) or page.faults)
    assert not page.faults
    page.settle()


def at_frame(page: Page, frame: int) -> None:
    until(page, f"document.getElementById('frame')?.textContent === 'Frame {frame}'")


def place(page: Page, selector: str, across: float = 0.5, down: float = 0.5) -> Point:
    box = page.value(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def column(page: Page, frame: int, selector: str = "#chart", down: float = 0.5) -> Point:
    return place(page, selector, (frame + 0.5) / COUNT, down)


def hover(page: Page, point: Point) -> str:
    page.mouse("Moved", point)
    page.settle()
    return "" if page.value("document.getElementById('tip').hidden") else page.text("tip")


def texts(page: Page, selector: str) -> list[str]:
    return list(page.value(f"[...document.querySelectorAll({selector!r})].map(e => e.textContent)"))


def fill(page: Page, **fields: object) -> None:
    for name, value in fields.items():
        page.value(f"""{{ const field = document.getElementById('{name}'); field.value = '{value}';
            for (const kind of ['input', 'change']) field.dispatchEvent(new Event(kind)); }}""")
    page.settle()


def extent(page: Page, canvas: str, color: str) -> Any:  # noqa: ANN401
    """Left, top, right and bottom on the screen of a canvas's pixels of this colour, or None."""
    page.settle()
    page.settle()  # a view asks for its redraw in one frame, and gets it in the next
    return page.value(f"""{{
        const canvas = document.getElementById('{canvas}'), {{width, height}} = canvas;
        const {{data}} = canvas.getContext('2d').getImageData(0, 0, width, height);
        const want = '{color}'.match(/\\d+/g).map(Number);
        const {{x, y}} = canvas.getBoundingClientRect();
        let box = null;
        for (let i = 0; i < width * height; i++) {{
            if (want.some((value, k) => Math.abs(data[4 * i + k] - value) > 24)) continue;
            const u = x + i % width, v = y + Math.floor(i / width);
            const [a, b, c, d] = box || [u, v, u, v];
            box = [Math.min(a, u), Math.min(b, v), Math.max(c, u + 1), Math.max(d, v + 1)];
        }}
        box }}""")


def color_of(page: Page, label: str) -> str:
    swatch = f"document.querySelectorAll('#labels i')[{LABELS.index(label)}]"
    return str(page.value(f"{swatch}.style.backgroundColor"))


def shoot(page: Page, name: str) -> None:
    (folder := BUILD / "screenshots").mkdir(exist_ok=True)
    page.screenshot(folder / f"view-{name}.png")


def check_text_is_text(page: Page) -> None:
    assert page.text("name") == NAME
    assert texts(page, "#labels bdi") == LABELS
    assert texts(page, "#detectors bdi") == ["<i>old.json", "new.json"]
    assert page.value("document.images.length") == 1  # the icon
    assert not page.faults


def test_the_timeline_tells_what_happened(page: Page, url: str) -> None:
    visit(page, url)
    check_text_is_text(page)
    assert "AP 1.00 · P 1.00 · R 1.00" in texts(page, "#detectors small")[1]
    new, duplicate, missing = 0.56, 0.72, 0.88
    assert f"{ODD}A: seen for the first time" in hover(page, column(page, 20, "#slider", new))
    assert "ballA: seen 2 times" in hover(page, column(page, 6, "#slider", duplicate))
    assert "cupA: not seen for 3 outputs" in hover(page, column(page, 42, "#slider", missing))
    assert "seen" not in hover(page, column(page, 12, "#slider", duplicate))
    cups = place(page, "#labels button:last-child")[1]
    said = hover(page, (column(page, 44)[0], cups))
    assert "A: not detected · IoU 0.00 · 1 missedB: confidence 0.60 · IoU 1.00" in said
    shoot(page, "matrix")

    page.press("3")
    counts = "True negatives{}True positives2 / 2False negatives0 / 0False positives{}"
    assert counts.format("0 / 1", "2 / 0") in hover(page, column(page, 22))
    page.drag(place(page, "#labels button"))
    assert counts.format("0 / 0", "0 / 0") in hover(page, column(page, 22))
    assert "seen" not in hover(page, column(page, 20, "#slider", new))
    page.press("u", "n")
    at_frame(page, 6)

    page.drag(column(page, 10), column(page, 14), column(page, 30))
    page.wait_for("range", "10\N{EN DASH}30 · 21 frames")
    handle = place(page, "#right")
    page.drag(handle, (handle[0] + column(page, 33)[0] - column(page, 30)[0], handle[1]))
    page.wait_for("range", "10\N{EN DASH}33")
    page.press("w")
    page.wait_for("range", "20\N{EN DASH}27")
    assert all(request.startswith(url) for request in page.requests)


def test_boxes_lie_on_their_own_frame(page: Page, url: str) -> None:
    visit(page, f"{url}#frame=33&detector=b&truth=false&only=ball", 33)
    for keys, frame in ([], 33), (["ArrowLeft"], 32), (["Shift+ArrowLeft"] * 2, 12), (["End"], 47):
        page.press(*keys)
        at_frame(page, frame)
        (left, top), (right, bottom) = place(page, "#player", 0, 0), place(page, "#player", 1, 1)
        scale = min((right - left) / WIDTH, (bottom - top) / HEIGHT)
        left = (left + right - scale * WIDTH) / 2
        seen, drawn = (
            extent(page, "player", "255 0 0"),
            extent(page, "player", color_of(page, "ball")),
        )
        # The ball moves two pixels a frame, so neither could pass for a neighbour's.
        assert abs((seen[0] + seen[2]) / 2 - left - scale * (ball(frame)[0] + 12)) < scale
        assert abs(drawn[0] + 1 - left - scale * ball(frame)[0]) < scale
    page.press("Home", "ArrowRight", "i", "ArrowRight", "ArrowRight", "o")
    at_frame(page, 3)
    page.press(" ")
    at_frame(page, 1)  # it loops within the range
    page.press(" ")


def test_a_panorama_is_stitched_once_and_explored(page: Page, url: str, tmp_path: Path) -> None:
    visit(page, f"{url}#detector=a&level=5")
    fill(page, step=6, base=60, last=42)
    page.press("Enter")
    page.wait_for("fault", "the base frame lies outside the range")
    fill(page, base=18, features="orb")
    page.press("Enter")
    page.wait_for("fate-summary", "1 of 8 dropped")
    assert re.fullmatch(f"{BLANK}[a-z ]{{9,}}", texts(page, "#frames .dropped")[0])
    assert "18the base frame" in texts(page, "#frames button")
    shoot(page, "panorama")

    # The camera's motion is gone: the cup stands still, and the ball rolls at its own speed.
    page.press("4", "h")
    until(page, "document.querySelectorAll('#labels small')[1].textContent > 0")
    _, rolled, stood = texts(page, "#labels small")
    assert abs(int(rolled) - ROLL * 42) < 8
    assert int(stood.replace("\N{EN DASH}", "0")) < 6

    page.press("c", "t")
    assert extent(page, "panorama", color_of(page, "cup"))
    fill(page, level=13)
    wait(lambda: not extent(page, "panorama", color_of(page, "cup")))
    _, top, right, bottom = extent(page, "panorama", color_of(page, "ball"))
    last = (right - 4, (top + bottom) / 2)
    assert "Frame 42" in hover(page, last)
    page.drag(last)
    at_frame(page, 42)
    page.drag(last, (last[0] - 20, last[1]), (last[0] - 40, last[1] - 10))
    page.mouse("Moved", (0, 0))
    moved = extent(page, "panorama", color_of(page, "ball"))
    assert abs(moved[2] - (right - 40)) <= 1
    page.press("a", "l")
    fill(page, opacity=30)
    shoot(page, "arrows")
    assert sum(bool(re.search("panoramas/[^/]*$", name)) for name in page.requests) == 2

    page.press("l", "c")
    until(page, "/centroids/.test(location.hash) && !/layers=/.test(location.hash)")
    page.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    page.press("Ctrl+s")
    wait(lambda: list(tmp_path.glob("*.html")))
    for address in page.value("location.href"), next(tmp_path.glob("*.html")).as_uri():
        visit(page, address, 42)
        until(page, "document.querySelectorAll('#labels small')[1].textContent > 0")
        assert extent(page, "panorama", color_of(page, "ball")) == pytest.approx(moved, abs=1)
    assert not page.faults


def test_a_report_needs_nothing_else(page: Page, command: list[str], tmp_path: Path) -> None:
    report = tmp_path / "report.html"
    subprocess.run([*command, "--frames=0:29:2", "--panoramas=1", "-o", report], check=True)
    assert str(Path(command[1]).parent) not in report.read_text()
    visit(page, f"{report.as_uri()}#frame=22&chart=distance&level=5", 22)
    check_text_is_text(page)
    assert "A: 2 right, 2 false, 0 missed" in page.text("verdict")
    until(page, "parseInt(document.querySelectorAll('#labels small')[1].textContent) > 0")
    for rolled in texts(page, "#labels small")[1].split(" / "):
        assert abs(int(rolled) - ROLL * 28) < 6
    shoot(page, "report")
    assert [name for name in page.requests if not name.startswith("data:")] == [report.as_uri()]


def test_an_address_that_makes_no_sense_is_put_right(page: Page, url: str) -> None:
    fields = "frame=1e9&range=9-x&zoom=5-5&chart=pie&level=77&speed=0&camera=1&detector=constructor"
    visit(page, f"{url}#{fields}&panorama=0_99_0_-1_auto_0_0_1", COUNT - 1)
    page.wait_for("fault", "names no panorama")
    assert page.text("range") == "0\N{EN DASH}47 · 48 frames"
    assert not page.faults
