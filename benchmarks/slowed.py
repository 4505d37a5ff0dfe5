"""The live loop with every network call slowed 15 times, standing in for a Pi 4. Emulated: no Pi is involved.

python -m benchmarks.slowed --data FOLDER

Making the pictures is counted against the loop too, in place of a slow machine's decoding.
"""

from dataclasses import replace
from statistics import median

import numpy as np

from benchmarks.living_room import Webcam, data_parser, real_palms
from benchmarks.reach import SWIPES, drawn_frames, palm_frames, palm_scenes, real_streams
from pipelines.core.events import Wake
from pipelines.spotting.recogniser import Recogniser, RecogniserSettings
from pipelines.training.scoring.streams import StreamScore, score_stream
from tests.rigs.slow_machine import SlowMachine

SLOWDOWN = 15
GESTURES = (*SWIPES, "slide_left", "push", "circle_cw", "circle_ccw", "click", "wave", "thumb_up", "ok")
ARRIVES = 4.0  # s
PROMPT = 1.5  # s
HAND_PX = 160


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--photos", type=int, default=40)
    parser.add_argument("--clips", type=int, default=5, help="Of each gesture.")
    arguments = parser.parse_args()
    webcam, palms = Webcam(arguments.data), list(real_palms(arguments.data, arguments.photos))
    streams = real_streams(arguments.data, GESTURES, arguments.clips, [hand for _, hand in palms])
    for slowdown in (1, SLOWDOWN):
        print(f"Slowed {slowdown} times")
        for hand_px in (HAND_PX, 50):
            delays = []
            for scene in palm_scenes(webcam, palms, hand_px):
                machine = SlowMachine(Recogniser(RecogniserSettings()), slowdown=slowdown)
                events = machine.watch(list(palm_frames(webcam, scene, ARRIVES)))
                delays.append(next((now - ARRIVES for now, event in events if isinstance(event, Wake)), np.inf))
                events.close()
            prompt = np.mean(np.array(delays) <= PROMPT)
            print(
                f"  Real palms at {hand_px} px: {prompt:.0%} wake it within {PROMPT} s, median {median(delays):.2f} s"
            )
        score, early, late = StreamScore(), [], []
        for sightings, strokes in streams:
            machine = SlowMachine(Recogniser(RecogniserSettings()), slowdown=slowdown)
            events = [replace(e, t=now) for now, e in machine.watch(list(drawn_frames(webcam, sightings, HAND_PX)))]
            score += score_stream(strokes, events, sightings[-1].t)
            early += machine.lags[: len(machine.lags) // 2]
            late += machine.lags[len(machine.lags) // 2 :]
        print(f"  Real movements, drawn: {score.exact} of {score.strokes} give exactly the right event")
        first, second = np.percentile(early, 95) * 1000, np.percentile(late, 95) * 1000
        print(f"  Frame to end of look, 95th percentile: {first:.0f} ms in first halves, {second:.0f} ms in second")
        print(f"  It settled on {machine.loop.pace.profile}", flush=True)


if __name__ == "__main__":
    main()
