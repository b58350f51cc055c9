#!/usr/bin/env python3
"""Adds PyTorch's times to the JSON that muster_benchmarks has written, for the contests of argsort and top-k.

They are taken as the other peers' are: the median of CUDA event times, with a cold L2 cache and memory already pooled.
"""

import argparse
import json
import statistics
from pathlib import Path

import torch


def number(text):
    return 2 ** int(text[2:]) if text.startswith("2^") else int(text)


def floats(count, distribution):
    values = (torch.randn if distribution == "normal" else torch.rand)(count, device="cuda")
    if distribution == "sorted":
        return values.sort().values
    if distribution == "all_equal":
        values.fill_(1)
    if distribution == "periodic":
        values[::64] /= 1e6
    return values


def work_for(family, fields):
    """The call that PyTorch would make, and a test of what it returns."""
    if family.startswith("argsort"):
        size, key, count = int(fields[0][:-1]), fields[1], number(fields[2])
        width = size // (4 if key == "float" else 8)
        records = torch.randn(count, width, device="cuda")
        keys = (records if key == "float" else (records * 2**60).long())[:, -1]
        return lambda: torch.sort(keys, stable=True), lambda out: (keys[out.indices].diff() >= 0).all()
    if "top_k" in family:
        rows, length, k = map(number, fields[:3])
        values = floats(rows * length, fields[3]).view(rows, length)
        return lambda: torch.topk(values, k), lambda out: (out.values[:, 0] == values.amax(1)).all()
    return None


def microseconds(call, filler):
    times = []
    for _ in range(7):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        filler.sum()
        start.record()
        call()
        stop.record()
        stop.synchronize()
        times.append(1000 * start.elapsed_time(stop))
    return statistics.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    path = parser.parse_args().json
    results = json.loads(path.read_text(encoding="utf-8"))
    filler = torch.ones(64 << 20, device="cuda")
    for row in results["benchmarks"]:
        family, *fields = row["name"].split("/")[:-2]
        if work := work_for(family, fields):
            call, is_right = work
            if not is_right(call()):
                raise SystemExit(f"PyTorch gave a wrong answer for {row['name']}")
            row["PyTorch"] = microseconds(call, filler)
            print(f"{family}/{'/'.join(fields):<40} {row['real_time']:9.1f} {row['PyTorch']:9.1f}  PyTorch")
    path.write_text(json.dumps(results), encoding="utf-8")


if __name__ == "__main__":
    main()
