"""COCO's twelve figures for boxes, as a JSON list: pycocotools|faster-coco-eval TRUTH RESULTS."""

import contextlib
import json
import sys


def figures(peer: str, truth_path: str, results_path: str) -> list[float]:
    if peer == "pycocotools":
        from pycocotools.coco import COCO
        from pycocotools.cocoeval import COCOeval
    else:
        from faster_coco_eval import COCO
        from faster_coco_eval import COCOeval_faster as COCOeval
    with contextlib.redirect_stdout(None):
        truth = COCO(truth_path)
        evaluation = COCOeval(truth, truth.loadRes(results_path), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return [float(figure) for figure in evaluation.stats[:12]]


if __name__ == "__main__":
    print(json.dumps(figures(*sys.argv[1:])))
