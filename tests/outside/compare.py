"""Checks sums against Python's fractions, and argsort, the extremes and top-k against NumPy.

Usage: compare.py BRIDGE cpu|gpu
"""

import ctypes
import os
import sys
from fractions import Fraction

import numpy as np

bridge = ctypes.CDLL(sys.argv[1])
bridge.has_gpu.restype = ctypes.c_bool
on_gpu = sys.argv[2] == "gpu"
random = np.random.default_rng(1)


def call(function, *arguments):
    function(
        ctypes.c_bool(on_gpu),
        *(
            ctypes.c_void_p(a.ctypes.data) if isinstance(a, np.ndarray) else ctypes.c_size_t(a)
            for a in arguments
        ),
    )


def nearest(exact, kind):
    """Rounds a fraction to a float type, ties to even."""
    limits = np.finfo(kind)
    size = abs(exact)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    if size < Fraction(2) ** exponent:
        exponent -= 1
    unit = Fraction(2) ** (max(exponent, limits.minexp) - limits.nmant)
    rounded = round(size / unit) * unit
    return kind((np.inf if rounded >= 2**limits.maxexp else float(rounded)) * (-1 if exact < 0 else 1))


def hard_sums(kind):
    limits = np.finfo(kind)
    tiny, big = limits.smallest_subnormal, limits.max
    half_of_last_place = np.ldexp(kind(1), limits.maxexp - limits.nmant - 2)
    for odd in (0, 1):
        for nudge in (-tiny, 0, tiny):
            yield [1 + odd * limits.eps, limits.eps / 2, nudge]
    yield from ([big, half_of_last_place, nudge] for nudge in (-tiny, 0))
    yield from ([big, big, -big], [-big, -big], [tiny] * 3, [limits.smallest_normal, -tiny])
    for count in (2, 5, 700, 20_000):
        for lowest, highest in (
            (-3, 3),
            (limits.minexp - 30, limits.minexp),
            (limits.minexp, limits.maxexp - 1),
        ):
            values = np.ldexp(random.uniform(-1, 1, count), random.integers(lowest, highest, count)).astype(
                kind
            )
            yield values
            yield np.concatenate([values, -values[1:]])


def check_sums():
    for kind, function in ((np.float32, bridge.sum_floats), (np.float64, bridge.sum_doubles)):
        for values in hard_sums(kind):
            values = np.array(values, kind)
            totals = np.zeros(2, kind)
            call(function, values, len(values), totals, totals[1:])
            expected = nearest(sum(Fraction(float(value)) for value in values), kind)
            assert totals.tobytes() == 2 * expected.tobytes(), (values, totals, expected)


def check_order():
    for count in (1, 50, 5000, 70_000, 600_000):
        for specials in ([], [0.0, -0.0, np.inf, -np.inf], [np.nan, -np.nan]):
            values = random.normal(size=count).round(3).astype(np.float32)
            for special in specials:
                values[random.integers(count, size=3)] = special
            order, extremes = np.zeros(count, np.int64), np.zeros(2, np.uint64)
            best = np.zeros(min(count, 100), np.float32)
            call(bridge.order_floats, values, count, order, extremes, best, len(best))
            assert np.array_equal(order, np.argsort(values, kind="stable"))
            assert list(extremes) == [np.argmin(values), np.argmax(values)]
            assert np.array_equal(best, np.sort(values)[::-1][: len(best)], equal_nan=True)


if on_gpu and not bridge.has_gpu():
    sys.exit("there is no GPU" if os.environ.get("MUSTER_REQUIRE_GPU") == "1" else 77)
check_sums()
check_order()
print("all agree")
