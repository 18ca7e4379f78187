"""The files that rows share, and the peers that run models."""

import os
from pathlib import Path

from benchmarks.contenders import Worker, python
from benchmarks.form import BUILD, Bench, Size, grabar

NETS = ("hand", "occlusion")
BUILT_IN = BUILD / "share" / "grabar" / "hand.safetensors"


def random_model(bench: Bench, architecture: str) -> Path:
    return bench.made(f"{architecture}.safetensors", grabar("model", "new", "--arch", architecture))


def onnx_file(bench: Bench, model: Path, net: str, size: Size | None) -> Path:
    export = grabar(
        "model", "export", model, "--net", net, *(["--size", str(size)] if size else [])
    )
    return bench.made(f"{model.stem}-{net}-{size}.onnx", export)


def photo_and_object(bench: Bench, size: Size) -> tuple[Path, Path]:
    folder = bench.made(f"photo-{size}", grabar("synth", "-n", 1, "--size", str(size)))
    return next(folder.rglob("*.image.*")), next(folder.rglob("*.object.png"))


def torch_peers(bench: Bench) -> list[str]:
    compiled = not bench.quick or "torch.compile" in bench.peers
    return ["torch", "torch.compile"] if compiled else ["torch"]


def torch_environment(threads: int) -> dict[str, str]:
    return {
        "OMP_NUM_THREADS": str(threads),
        # As PyTorch's tuning guide advises: the C library's malloc faults every large tensor in.
        "LD_PRELOAD": "libtcmalloc_minimal.so.4",
        "TORCHINDUCTOR_CACHE_DIR": str(Path(os.environ["GRABAR_CACHE"]) / "inductor"),
        "TORCHINDUCTOR_COMPILE_THREADS": "1",  # no helper processes to outlive their worker
    }


def inference_peers(bench: Bench, model: Path, size: Size, threads: int) -> dict[str, Worker]:
    """Workers whose tasks are the model's nets, and "run" for both."""
    peers = {
        peer: Worker(
            python("inference", peer, *size, threads, model, model), torch_environment(threads)
        )
        for peer in torch_peers(bench)
    }
    files = [onnx_file(bench, model, net, size) for net in NETS]
    for peer in ("onnxruntime", "openvino"):
        peers[peer] = Worker(python("inference", peer, *size, threads, *files))
    return peers
