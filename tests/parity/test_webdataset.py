"""grabar's tars in the webdataset package, and its tars in grabar."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import webdataset as wds
from PIL import Image

from benchmarks.form import BUILD, ROOT

Sample = dict[str, Any]

KEYS = ["take.2", "100%2E", "手 é", "v1.0/a", "long-" * 20 + "é", "deep/" * 60 + "x"]
SYNTH = "grabar-synth -j1 -n 2 --size 32"

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


@pytest.fixture(autouse=True)
def scratch(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BUILD / "bin"), prepend=":")


def shell(line: str) -> str:
    command = ["bash", "-eo", "pipefail", "-c", line]
    return subprocess.check_output(command, text=True, stdin=subprocess.DEVNULL)


def load(urls: str, *decoders: str) -> dict[str, Sample]:
    """Each sample's fields, by its key as grabar-sample(5) says to read it."""
    samples = wds.WebDataset(urls, shardshuffle=False)
    return {
        sample["__key__"].replace("%2E", ".").replace("%25", "%"): {
            name: value for name, value in sample.items() if not name.startswith("__")
        }
        for sample in (samples.decode(*decoders) if decoders else samples)
    }


def noise(seed: int) -> np.typing.NDArray[np.uint8]:
    return np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)


@pytest.mark.parametrize("options", ["--depth", "--scene grab"])
def test_it_decodes_our_files_and_streams(options: str) -> None:
    synth = f"{SYNTH} {options}"
    shell(f"{synth} -o set; {synth} -o file.tar; {synth} >redirected.tar; {synth} | cat >piped.tar")
    assert Path("piped.tar").stat().st_size > Path("file.tar").stat().st_size
    files = sorted(Path("set").rglob("*.*"))
    for url in ("file.tar", "redirected.tar", "piped.tar", f"pipe:{synth}"):
        samples = load(url, "rgba8")
        assert sum(map(len, samples.values())) == len(files)
        for file in files:
            key, field = str(file.relative_to("set")).split(".", 1)
            if file.suffix == ".png":
                pixels = np.array(Image.open(file).convert("RGBA"))
                assert np.array_equal(samples[key][field], pixels)
            else:
                data = file.read_bytes()
                assert samples[key][field] == (json.loads(data) if field == "json" else data)


def test_it_reads_our_keys() -> None:
    with wds.TarWriter("in.tar") as writer:
        for number, key in enumerate(KEYS):
            writer.write({"__key__": key.replace("%", "%25"), "image.png": noise(number)})
    listed = json.loads(shell("grabar-data ls in.tar --json"))
    assert sorted(sample["key"] for sample in listed) == sorted(KEYS)
    shell("grabar-data cat in.tar -o out.tar")
    samples = load("out.tar", "rgb8")
    for number, key in enumerate(KEYS):
        assert np.array_equal(samples[key]["image.png"], noise(number))


def test_the_manuals_loader_reads_shards_of_which_some_are_empty() -> None:
    shell(f"{SYNTH} -o set; for i in 0 1 2 3; do {SYNTH} --shard $i/4 -o test-$i.tar; done")
    blocks = (ROOT / "man/grabar-cluster.7.scd").read_text().split("```")
    names: dict[str, Any] = {}
    exec(next(block for block in blocks if "import webdataset" in block), names)
    masks = sorted(Path("set").glob("*.mask.png"))
    for (image, shape, mask), file in zip(names["tuples"], masks, strict=True):
        assert (image.shape, shape.shape) == ((32, 32, 3), (32, 32, 4))
        assert set(np.unique(mask)) == {0, 1, 2}
        assert np.array_equal(mask, np.array(Image.open(file)))


def usual_samples() -> list[Sample]:
    kinds: list[Sample] = [
        {"jpg": noise(0), "cls": 3, "txt": "a cup", "npy": np.arange(5.0), "json": {"id": 1}},
        {"png": noise(1), "txt": ""},
        {"jpg": noise(2), "seg.png": noise(3)},
        {"input.png": noise(4), "output.png": noise(5)},
        {"npy": np.eye(2), "cls": 0},
        {"image.jpg": noise(6), "points.npy": np.eye(3), "txt.gz": "a hand"},
    ]
    keys = ["z", "手 é", "clip/000001", "long-" * 30, "10", "2"]
    return [{"__key__": key, **kind} for key, kind in zip(keys, kinds, strict=True)]


@pytest.mark.parametrize(
    "line",
    [
        "grabar-data cat in.tar -o out.tar",
        "grabar-data cat in.tar.gz -o out.tar",
        "grabar-data cat part-?.tar -o out.tar",
        "cat part-?.tar | grabar-data cat | grabar-data cat -o out.tar",
        "grabar-data cat in.tar -o ours.tar; grabar-data shuffle ours.tar -o out.tar",
    ],
)
def test_its_samples_pass_through_untouched(line: str) -> None:
    with (
        wds.TarWriter("in.tar") as plain,
        wds.TarWriter("in.tar.gz") as packed,
        wds.ShardWriter("part-%d.tar", maxcount=2, verbose=0) as parts,
    ):
        for sample in usual_samples():
            encoded = plain.encoder(sample)
            for writer in (plain, packed, parts):
                writer.write(encoded)
    shell(line)
    before, after = load("in.tar"), load("out.tar")
    assert after == {key: {"json": b"{}\n", **fields} for key, fields in before.items()}
    assert "shuffle" in line or list(after) == list(before)


def test_its_jpg_is_our_image() -> None:
    with wds.TarWriter("in.tar") as writer:
        writer.write(usual_samples()[0])
    shell("grabar-infer -j1 in.tar -o out.tar; grabar-data cat out.tar -o set")
    (before,), (after,) = load("in.tar", "l8").values(), load("out.tar", "l8").values()
    assert after.pop("pred-hand.png").shape == (6, 8)
    assert after["json"].pop("pred_model")
    np.testing.assert_equal(after, before)
    assert Path("set/z.image.jpg").read_bytes() == load("in.tar")["z"]["jpg"]
    assert shell("grabar-data ls set") == "z\tcls,image,npy,pred-hand,txt\n"
