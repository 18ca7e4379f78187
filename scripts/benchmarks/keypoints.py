"""OpenCV's detectors, for the row `features` and its peer."""

import cv2

DETECTORS = ("orb", "brisk", "akaze", "kaze")


def opencv_detector(name: str, orb_points: int = 2000) -> cv2.Feature2D:
    """With its defaults, by which all but ORB keep every point over a threshold."""
    detectors: dict[str, cv2.Feature2D] = {
        "orb": cv2.ORB.create(orb_points),
        "brisk": cv2.xfeatures2d.BRISK.create(),
        "akaze": cv2.xfeatures2d.AKAZE.create(),
        "kaze": cv2.xfeatures2d.KAZE.create(),
    }
    return detectors[name]
