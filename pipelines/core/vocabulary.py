"""The built-in gestures. Left, right and clockwise are as the person gesturing sees them."""

NONE = "none"  # a data set's label for no gesture
MEANT = "(a pose is meant)"  # what a stream classifier says of any pose that is being shown on purpose

MOTIONS = {
    "swipe_left": "Sweep the open hand to your left",
    "swipe_right": "Sweep the open hand to your right",
    "swipe_up": "Hold the open hand still, then sweep it up briskly",
    "swipe_down": "Sweep the open hand down, and stop in view",
    "slide_left": "Slide two fingers to your left",
    "slide_right": "Slide two fingers to your right",
    "slide_up": "Slide two fingers up",
    "slide_down": "Slide two fingers down",
    "push": "Push the palm toward the camera",
    "pull": "Pull the hand toward you, its back to the camera",
    "open": "Open the whole hand",
    "close": "Close the whole hand",
    "open_twice": "Open the hand twice",
    "zoom_in": "Spread thumb and finger",
    "zoom_out": "Pinch thumb and finger",
    "click": "Tap forward with one finger",
    "click_two": "Tap forward with two fingers",
    "double_click": "Tap twice with one finger",
    "double_click_two": "Tap twice with two fingers",
    "circle_cw": "Draw a circle clockwise",
    "circle_ccw": "Draw a circle anticlockwise",
    "roll_forward": "Hold the hand crosswise and roll it away from you",
    "roll_backward": "Hold the hand crosswise and roll it toward you",
    "wave": "Shake the open hand from side to side",
}

POSES = {
    "fist": "Hold up a fist",
    "one": "Hold up one finger",
    "two": "Hold up two fingers",
    "three": "Hold up three fingers",
    "four": "Hold up four fingers, thumb tucked in",
    "palm": "Hold up the open palm",
    "thumb_up": "Point the thumb up",
    "thumb_down": "Point the thumb down",
    "ok": "Make a ring of thumb and index finger",
    "call": "Stick out thumb and little finger",
    "rock": "Hold up index and little finger",
}

GESTURES = MOTIONS | POSES  # what a model recognises

DRAGS = {
    "drag_vertical": "Close your hand, move it up or down, and open it",
    "drag_horizontal": "Close your hand, move it left or right, and open it",
}

PAD = {
    "pad_up": "Raise one finger, then move the hand up. Stay there to repeat",
    "pad_down": "Raise one finger, then move the hand down. Stay there to repeat",
    "pad_left": "Raise one finger, then move the hand to your left. Stay there to repeat",
    "pad_right": "Raise one finger, then move the hand to your right. Stay there to repeat",
    "pad_ok": "Raise one finger, then bend it and raise it again",
    "pad_back": "Raise one finger, then show a second for a moment",
}

STEERING = DRAGS | PAD  # built on the poses `fist` and `one`, and looked for only where a mapping names them

_SIDED = (("swipe_left", "swipe_right"), ("slide_left", "slide_right"), ("circle_cw", "circle_ccw"))
_UNSIDED = (
    ("swipe_up", "swipe_down"),
    ("slide_up", "slide_down"),
    ("push", "pull"),
    ("open", "close"),
    ("zoom_in", "zoom_out"),
    ("roll_forward", "roll_backward"),
)

MIRRORED = dict(_SIDED) | {b: a for a, b in _SIDED}  # what a gesture becomes in a mirror
OPPOSITE = MIRRORED | dict(_UNSIDED) | {b: a for a, b in _UNSIDED}  # what its return stroke looks like
DOUBLED = {"click": "double_click", "click_two": "double_click_two", "open": "open_twice"}

WAYS = {"left": (1, 0), "right": (-1, 0), "up": (0, -1), "down": (0, 1)}  # as x and y of the unmirrored picture
HEADINGS = {f"{kind}_{way}": heading for kind in ("swipe", "slide") for way, heading in WAYS.items()}
LOOK_ALIKES = (  # the same movement with other fingers
    *((f"swipe_{way}", f"slide_{way}") for way in WAYS),
    ("open", "zoom_in"),
    ("close", "zoom_out"),
    ("click", "click_two"),
    ("double_click", "double_click_two"),
)
_FAMILIES = {name: kin for kin in LOOK_ALIKES for name in kin}


def family(name: str) -> tuple[str, ...]:
    """A gesture with its look-alikes."""
    return _FAMILIES.get(name, (name,))
