"""YOLOv3's network (Redmon and Farhadi, 2018): a residual Darknet backbone and a head at each of three scales."""

from math import ceil

from pipelines.classifiers.pictures.layers import Layers, T

STAGES = ((64, 1), (128, 2), (256, 8), (512, 8), (1024, 4))  # Darknet-53's maps and residual blocks
STRIDES = (32, 16, 8)  # pixels to a cell, in the order of the heads
ANCHORS_PER_CELL = 3
OBJECT_PRIOR = -4.0  # added to the objectness logit, since few anchors hold a hand: training starts near the truth
BOX = 5  # numbers ahead of the classes in a prediction: x, y, width, height, objectness


def yolov3(net: Layers[T], x: T, classes: int, depth: float, width: float) -> T:
    """One row for each anchor of each cell. With a depth and width of 1 the backbone is Darknet-53."""

    def conv(x: T, maps: int, size: int, stride: int = 1) -> T:
        return net.conv(x, max(4, round(maps * width)), size, stride=stride, then="leaky")

    x = conv(x, 32, 3)
    stages = []
    for maps, blocks in STAGES:
        x = conv(x, maps, 3, stride=2)
        for _ in range(ceil(blocks * depth)):
            x = net.add(conv(conv(x, maps // 2, 1), maps, 3), x)
        stages.append((maps, x))

    heads: list[T] = []
    for maps, stage in stages[: -len(STRIDES) - 1 : -1]:
        x = conv(net.join(conv(x, maps // 2, 1), stage) if heads else stage, maps // 2, 1)
        for _ in range(round(2 * depth)):
            x = conv(conv(x, maps, 3), maps // 2, 1)
        heads.append(net.conv(conv(x, maps, 3), ANCHORS_PER_CELL * (BOX + classes), 1, norm=False, then="linear"))
    return net.rows(heads, BOX + classes)
