"""Standard normal draws for kernels, by the ziggurat method (Marsaglia and Tsang 2000).

The right half of the density is covered by 256 layers of equal area. A point in a random layer is
nearly always under the layer above, and so under the curve.
"""

import math

import numpy as np

from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined
from triggerlab.support.streams import random_bits, uniform

Z_95 = 1.959963984540054  # the normal quantile of a two-sided 95% interval

_LAYERS = 256
_TAIL = 3.6541528853610088  # where the tail must begin for the layers to end at the peak


def _layer_widths() -> Array:
    """From the bottom up. The bottom layer is stretched to stand for the tail too."""
    height = math.exp(-(_TAIL**2) / 2)
    area = _TAIL * height + math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2))
    widths = [area / height, _TAIL]
    while len(widths) < _LAYERS:
        height += area / widths[-1]
        widths.append(math.sqrt(-2 * math.log(height)))
    return np.array([*widths, 0.0])


_WIDTHS = _layer_widths()
_HEIGHTS = np.array([math.exp(-(width**2) / 2) for width in _WIDTHS])


@inlined
def normal(stream: Array) -> float:
    while True:
        bits = random_bits(stream)
        layer = bits & np.uint64(_LAYERS - 1)
        x = (np.int64(bits >> np.uint64(11)) - 2**52) * 2.0**-52 * _WIDTHS[layer]
        above = layer + np.uint64(1)
        if abs(x) < _WIDTHS[above]:
            return x
        if layer == 0:
            return math.copysign(_tail(stream), x)
        if _HEIGHTS[layer] + uniform(stream) * (_HEIGHTS[above] - _HEIGHTS[layer]) < math.exp(-x * x / 2):
            return x


@inlined
def _tail(stream: Array) -> float:
    while True:
        beyond = -math.log(1 - uniform(stream)) / _TAIL
        if -2 * math.log(1 - uniform(stream)) > beyond * beyond:
            return _TAIL + beyond
