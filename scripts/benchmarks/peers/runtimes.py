"""A net in each peer at its best settings for fp32 latency.

Each function binds an input, and returns a call that computes the logits. Laying the input out as
the peer likes it is not part of that call. A peer is imported only by the process that needs it.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Forward = Callable[[], Floats]
CHANNELS = {"hand": 3, "occlusion": 6}


def in_torch(model: Path, net: str, picture: Floats, threads: int, compiled: bool) -> Forward:
    import torch

    from parity import twin

    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    module = getattr(twin.load(model), net).eval().to(memory_format=torch.channels_last)
    if compiled:
        module = torch.compile(module, dynamic=False, fullgraph=True, options={"freezing": True})
    tensor = torch.from_numpy(picture).contiguous(memory_format=torch.channels_last)
    return lambda: module(tensor)[0].numpy()


def in_onnxruntime(file: Path, picture: Floats, threads: int) -> Forward:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    return lambda: session.run(None, {"input": picture})[0]


def in_openvino(file: Path, picture: Floats, threads: int) -> Forward:
    import openvino

    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_PRECISION_HINT": "f32",
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_HYPER_THREADING": True,  # or it may use fewer threads than the others
    }
    request = openvino.Core().compile_model(file, "CPU", settings).create_infer_request()
    request.set_input_tensor(openvino.Tensor(picture))
    return lambda: request.infer(share_outputs=True)[0]


def bind(peer: str, file: Path, net: str, picture: Floats, threads: int) -> Forward:
    """`file` is a model for PyTorch, and the net's ONNX export for the others."""
    if peer == "onnxruntime":
        return in_onnxruntime(file, picture, threads)
    if peer == "openvino":
        return in_openvino(file, picture, threads)
    return in_torch(file, net, picture, threads, compiled=peer == "torch.compile")
