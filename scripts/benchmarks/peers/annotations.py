"""grabar-label --annotations --as classes as a script: COCO_FILE FOLDER PROCESSES."""

import multiprocessing
import sys
from pathlib import Path

import cv2
import numpy as np
from pycocotools.coco import COCO


def write(image: dict[str, str | int]) -> None:
    classes = np.zeros((int(image["height"]), int(image["width"])), np.uint8, order="F")
    for annotation in DATASET.imgToAnns[image["id"]]:
        classes[DATASET.annToMask(annotation).view(bool)] = annotation["category_id"]
    cv2.imwrite(str(FOLDER / f"{Path(str(image['file_name'])).stem}.classes.png"), classes)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    DATASET, FOLDER = COCO(sys.argv[1]), Path(sys.argv[2])
    FOLDER.mkdir(exist_ok=True)
    with multiprocessing.get_context("fork").Pool(int(sys.argv[3])) as pool:
        pool.map(write, DATASET.imgs.values(), chunksize=25)
