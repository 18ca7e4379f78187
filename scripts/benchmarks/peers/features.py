"""A worker that finds and describes a picture's points with OpenCV: DETECTOR THREADS PICTURE"""

import sys

import cv2
import numpy as np

from benchmarks.keypoints import opencv_detector
from benchmarks.worker import serve

name, threads, file = sys.argv[1:]
cv2.setNumThreads(int(threads))
picture = np.asarray(cv2.imread(file, cv2.IMREAD_GRAYSCALE))
detector = opencv_detector(name)
serve({"run": lambda: detector.detectAndCompute(picture, None)})
