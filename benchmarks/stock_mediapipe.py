"""The mediapipe package as a peer. It runs in an environment of its own, so it imports nothing from handcue.

PYTHON benchmarks/stock_mediapipe.py video FILE       CPU seconds and /proc status, for one hand on each frame of an AVI
PYTHON benchmarks/stock_mediapipe.py clips FILE...    the number of frames with a hand, in videos of any kind
PYTHON benchmarks/stock_mediapipe.py photos FILE...   each photo's landmarks, in pixels
"""

import json
import sys
import time
from pathlib import Path

import cv2
from mediapipe.python.solutions.hands import Hands


def video(path: str) -> object:
    packets = cv2.VideoCapture(path, cv2.CAP_FFMPEG, [cv2.CAP_PROP_FORMAT, -1])
    with Hands(max_num_hands=1) as hands:
        frames, started = 0, time.process_time()
        while (packet := packets.read()[1]) is not None:
            hands.process(cv2.cvtColor(cv2.imdecode(packet, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB))
            frames += 1
        seconds = time.process_time() - started
        return {"frames": frames, "cpu": seconds, "status": Path("/proc/self/status").read_text()}


def clips(*paths: str) -> object:
    found = 0
    for path in paths:
        frames = cv2.VideoCapture(path, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        with Hands(max_num_hands=1) as hands:
            while (picture := frames.read()[1]) is not None:
                found += bool(hands.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)).multi_hand_landmarks)
    return found


def photos(*paths: str) -> object:
    found = {}
    with Hands(static_image_mode=True) as hands:
        for path in paths:
            picture = cv2.cvtColor(cv2.imread(path), cv2.COLOR_BGR2RGB)
            height, width = picture.shape[:2]
            listed = hands.process(picture).multi_hand_landmarks or []
            found[path] = [[(point.x * width, point.y * height) for point in hand.landmark] for hand in listed]
    return found


if __name__ == "__main__":
    cv2.setNumThreads(1)
    print(json.dumps({"video": video, "clips": clips, "photos": photos}[sys.argv[1]](*sys.argv[2:])))
