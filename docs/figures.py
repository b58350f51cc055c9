#!/usr/bin/env python3
"""Rewrites the docs' tables and charts from the JSON of a whole run of muster_benchmarks or muster_cpu_benchmarks."""

import argparse
import json
import math
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from figure_tools import dot, fill_page, line, markdown, rounded, svg, text

HERE = Path(__file__).parent
NOT_PEERS = {"bytes", "real_time", "cpu_time", "muster::cpu", "PyTorch"}
SIZES = ["8B", "12B", "16B", "28B", "32B", "64B", "248B"]
KEYS = {"float": "float", "uint64": "64-bit integer", "pair": "two members"}
COUNTS = {
    "1000": "10^3",
    "10000": "10^4",
    "100000": "10^5",
    "1000000": "10^6",
    "17000000": "17 M",
    "67000000": "67 M",
}
SHAPES = ["4", "32", "256", "4096", "4194304", "power_law"]


@dataclass
class Contest:
    name: str
    times: dict  # in microseconds, with muster's as real_time

    @property
    def time(self):
        return self.times["real_time"]

    @property
    def peer_time(self):
        return min(time for peer, time in self.times.items() if peer not in NOT_PEERS)

    def ratio(self, peer=None):
        return (self.times[peer] if peer else self.peer_time) / self.time


class Results:
    def __init__(self, file):
        run = json.load(file)
        self.context = run["context"]
        self.contests = [
            Contest(
                row["name"].split("/iterations")[0], {k: v for k, v in row.items() if isinstance(v, float)}
            )
            for row in run["benchmarks"]
        ]

    def all(self, pattern):
        found = [contest for contest in self.contests if re.fullmatch(pattern, contest.name)]
        return found or sys.exit(f"the run has no contest like {pattern}")

    def one(self, name):
        return self.all(re.escape(name))[0]

    def ratios(self, pattern, peer=None):
        return [contest.ratio(peer) for contest in self.all(pattern)]

    def bandwidth(self, contest):
        return f"{contest.times['bytes'] / contest.time * 1e8 / float(self.context['bytes_per_second']):.0f}%"

    def summary(self, lines):
        """Each line is a label, a pattern, and perhaps a peer."""
        rows = []
        for label, *choice in lines:
            ratios = self.ratios(*choice)
            rows.append(
                [label, str(len(ratios)), *map(times, (geometric_mean(ratios), min(ratios), max(ratios)))]
            )
        return markdown(["", "Contests", "Geometric mean", "Worst", "Best"], rows)

    def listing(self, heading, lines):
        """Each line is a label and a contest's name."""
        contests = [(label, self.one(name)) for label, name in lines]
        rows = [
            [label, rounded(c.time), rounded(c.peer_time), times(c.ratio()), self.bandwidth(c)]
            for label, c in contests
        ]
        return markdown([heading, "muster, µs", "Peer, µs", "Ratio", "Bandwidth"], rows)


def times(ratio):
    return f"{ratio:.2f}x" if ratio < 10 else f"{ratio:.0f}x"


def sorting_parts(run):
    spreads = ["uniform", "normal", "zipf", "100_values", "nearly_sorted", "sorted", "reversed"]
    matrix = run.summary(
        [
            ("The whole matrix", "sort/.*"),
            *((f"Keys: {spread.replace('_', ' ')}", f"sort/.*/{spread}") for spread in spreads),
            ("Up to 10^4 records of up to 64 B", r"sort/\d\d?B/\w+/10000?/.*"),
            ("In order already, from 10^6", r"sort/.*/\d{7,}/sorted"),
            ("Hostile keys", "hostile/.*"),
            ("Counts and sizes between those", "between/.*"),
            ("Bare floats", "values/.*"),
        ]
    )
    large = run.listing(
        "67 million, uniform",
        [
            (f"{size[:-1]} B, {KEYS[key]}", f"sort/{size}/{key}/67000000/uniform")
            for size in ("8B", "16B", "32B", "248B")
            for key in ("float", "uint64")
        ],
    )
    floor = run.one("floor/two_records")
    return {
        "sort_matrix": f"{matrix}\n{large}\nSorting two records takes {floor.time:.1f} µs, and an empty launch {floor.peer_time:.1f} µs.\n",
        "sort_interfaces": run.summary(
            [
                ("Blocking", "blocking_sort/.*"),
                ("A key function", "function_sort/.*"),
                ("`sort_into`", "sort_into/.*"),
                ("`argsort`", "argsort/.*"),
                ("`argsort`, against `torch.sort`", "argsort/.*", "PyTorch"),
            ]
        ),
        "sort_workloads": run.summary(
            [
                ("Gaussian splats: 12 B by tile and depth, 248 B by a computed depth", "splats/.*"),
                ("Particle-in-cell: 64 B by a computed cell", "particles/.*"),
                ("BVH build: 28 B by Morton code", "bvh/.*"),
                ("A LiDAR scan, by height and by reflectance", "scan/.*"),
            ]
        ),
    }


def host_parts(run):
    peers = {
        "muster": "real_time",
        "`muster::cpu`": "muster::cpu",
        "IPS4o": "IPS4o",
        "GNU parallel": "GNU parallel",
        "Thrust": "Thrust",
    }
    sorts = [
        [
            c.name.split("/", 1)[1].replace("B/", " B, "),
            *(rounded(c.times[peer] / 1000) for peer in peers.values()),
            times(c.ratio()),
        ]
        for c in run.all("host_sort/.*")
    ]
    counts = ["1000", "3000", "10000", "30000", "100000", "1000000"]
    choices = [
        [
            f"{work}, {size[:-1]} B",
            *(
                " / ".join(
                    f"{run.one(f'choice/{work}/{size}/{count}').times[side]:.0f}" for side in ("CPU", "GPU")
                )
                for count in counts
            ),
        ]
        for work in ("sort", "segmented_sort", "sum_by_key")
        for size in ("16B", "128B")
    ]
    return {
        "host_sort": markdown(["Records", *peers, "Ratio"], sorts),
        "host_other": run.summary(
            [
                ("Exact sum of 2^26, against a plain OpenMP loop", "cpu_reduction/sum/all.*"),
                ("Argmax of 2^26, against a bare maximum", "cpu_reduction/argmax/all.*"),
                ("Exact sum on one thread, against `std::accumulate`", "cpu_reduction/sum/one.*"),
                (
                    "Argmax of 2^26 on one thread, against a bare maximum",
                    r"cpu_reduction/argmax/one_thread/2\^26",
                ),
                ("Argmax in the cache, against `std::max_element`", "cpu_reduction/argmax/one_thread/50000"),
                (
                    "Top-k, segments and groups of 4 million, against the standard library",
                    "host_calls/.*/4000000",
                ),
                ("The same of 10^4", "host_calls/.*/10000"),
                ("The default, against the better back end", "choice/.*"),
                ("Sort with GPU memory for a quarter of the data, against enough", "capped_sort/.*"),
            ]
        ),
        "choice": markdown(["Records", *(f"{int(count):,}" for count in counts)], choices),
    }


def cpu_parts(run):
    large = r"\w+/(\d{6,}|2\^\d\d)/.*"  # on fewer, IPS4o spends much of its time setting up
    return {
        "sorts": run.summary(
            [
                ("Bare keys, 10^3 to 2^25, against vqsort", "keys/.*"),
                ("The same with 100 values", "keys_repeated/.*"),
                ("100 bare keys", r"keys_tiny/.*/100/.*"),
                ("16 and 40 bare keys", r"keys_tiny/.*/(2\^4|40)/.*"),
                ("Records of 8 to 32 B, 10^5 to 2^25, against IPS4o", f"records/(8|16|32)B/{large}", "IPS4o"),
                ("The same with 100 values", f"records_repeated/(8|16|32)B/{large}", "IPS4o"),
                ("Records of 128 B, 10^5 to 2^23, against IPS4o", f"records/128B/{large}", "IPS4o"),
                ("10^3 to 10^4 records, against IPS4o", r"records/\w+/\w+/\d{4,5}/.*", "IPS4o"),
                ("Pairs of 32-bit integers, against vqsort", "records/8B/uint32/.*", "vqsort"),
                ("Pairs of 64-bit integers, against vqsort", "records/16B/uint64/.*", "vqsort"),
                ("16 to 100 records, against `std::stable_sort`", "records_tiny/.*", "stable_sort"),
                ("Keys and records in order already, against the best peer", ".*_in_order/.*"),
                ("All threads: bare keys from 10^5, against the best peer", "keys_parallel/.*"),
                ("All threads: records from 10^5, against IPS4o", "records_parallel/.*", "IPS4o"),
            ]
        ),
        "hard_inputs": run.summary(
            [
                ("Argmax of `char[1024]`, against `std::max_element`", "text/argmax/.*"),
                ("Sort of `char[256]`, against `std::stable_sort`", "text/sort/.*"),
                ("Top 1,000 of 10^7, random or rising, against a heap or `std::nth_element`", "top_k/.*"),
                ("Exact sum of doubles over 600 binades, against `std::accumulate`", "wide_sum/double/.*"),
                ("The same of floats over 200", "wide_sum/float/.*"),
            ]
        ),
        "machine": f"The figures are from one run on {run.context['date'][:10]}: {run.context['machine']}.\n",
    }


def performance_parts(run):
    def shapes(family):
        contests = [run.one(f"{family}/{shape}") for shape in SHAPES]
        return [f"{rounded(c.time)} µs, {times(c.ratio())}" for c in contests]

    segment_work = {
        "Sum": "segmented_sum/float",
        "Argmax": "segmented_argmax/float",
        "Sort": "segmented_sort/float",
        "Sort, 16 B": "segmented_sort/16B",
    }
    context = run.context
    return {
        "reductions": run.summary(
            [
                ("Exact sum of floats, 2^24 to 2^28, any exponents", "sum/float.*"),
                ("Exact sum of doubles, likewise", "sum/double.*"),
                ("`argmax`, likewise", "argmax/.*"),
                ("`max`, against CUB's, which has no rule for NaN", "max/.*"),
                ("Of a member", "(sum|argmax|max)_member/.*"),
                ("Of a key function", "(sum|argmax|max)_function/.*"),
                ("`bounds` and `sums` of three keys", "several_keys/.*"),
                ("10^5 to 5 x 10^6 floats", r"\w+_middling/.*"),
                ("Blocking, up to 10^4, against Thrust and CUB with a copy", "blocking_small/.*"),
            ]
        )
        + "\n"
        + run.listing(
            "2^28 floats",
            [
                ("Exact sum", "sum/float/2^28"),
                ("`argmax`", "argmax/float/2^28"),
                ("Top 100", "top_k/1/2^28/100/uniform"),
            ],
        ),
        "top_k": run.summary(
            [
                ("2^24 to 2^28 floats, k from 1 to 10^4, against CUB", "top_k/.*"),
                ("The same, against `torch.topk`", "top_k/.*", "PyTorch"),
                ("10^3 to 10^6 floats, against CUB", "top_k_small/.*"),
                (
                    "2^26 ascending, equal or periodic floats, k up to half, against muster's sort",
                    "top_k_hard/.*",
                ),
                ("The same, against `torch.topk`", "top_k_hard/.*", "PyTorch"),
                (
                    "1,024 rows of 50,000 with k = 50, and 10^6 of 64 with k = 8, against `torch.topk`",
                    "top_k_rows/.*",
                    "PyTorch",
                ),
                ("Other rows, against `torch.topk`", "top_k_other_rows/.*", "PyTorch"),
            ]
        ),
        "segments": markdown(
            ["Mean length", "4", "32", "256", "4,096", "4 M", "Power law"],
            [[label, *shapes(family)] for label, family in segment_work.items()],
        ),
        "groups": run.listing(
            "Groups", [(f"10^{power}", f"sum_by_key/2^26/{10**power}/uniform") for power in range(2, 8)]
        ),
        "machine": f"The benchmarks are from one run on {context['date'][:10]}: an {context['gpu']} that moved "
        f"{float(context['bytes_per_second']) / 1e9:.0f} GB/s, and {context['num_cpus']} host cores.\n",
        **host_parts(run),
    }


def overview_chart(run):
    kinds = {
        "Sort of structs: the whole matrix": "sort/.*",
        "Sort: 64-bit keys, up to 32 B, from 17 M": r"sort/(8|12|16|28|32)B/uint64/\d{8}/uniform",
        "Sort: 32-bit keys, up to 32 B, from 17 M": r"sort/(8|12|16|28|32)B/float/\d{8}/uniform",
        "Sort of a std::vector": "host_sort/.*",
        "Exact sum, against an inexact one": "sum/.*",
        "Argmax": "argmax/.*",
        "Segmented sort": "segmented_sort/.*",
        "Sum by key, against a sort and a reduction": "sum_by_key/.*",
    }

    def x_of(ratio):
        return 360 + 80 * math.log2(ratio)

    bottom = 64 + 26 * len(kinds)
    marks = [
        text(
            16,
            22,
            f"Speed over the best peer, on an {run.context['gpu']}",
            'font-size="15" font-weight="bold"',
        ),
        text(
            16,
            42,
            "The dot and the figure are the geometric mean, and the line runs from the worst case to the best.",
            'fill="#666666"',
        ),
    ]
    for ratio in (0.5, 1, 2, 4, 8, 16):
        marks.append(line(x_of(ratio), 62, x_of(ratio), bottom, "#444444" if ratio == 1 else "#e4e4e4"))
        marks.append(text(x_of(ratio), bottom + 12, f"{ratio}x", 'text-anchor="middle" fill="#666666"'))
    for row, (label, pattern) in enumerate(kinds.items()):
        ratios, y = run.ratios(pattern), 78 + 26 * row
        mean = geometric_mean(ratios)
        marks += [
            text(266, y, label, 'text-anchor="end"'),
            line(x_of(min(ratios)), y, x_of(max(ratios)), y, "#009e73"),
            dot(x_of(mean), y, "#009e73"),
            text(x_of(max(ratios)) + 9, y, times(mean), 'font-weight="bold"'),
        ]
    return svg(760, bottom + 30, marks)


def sorting_chart(run):
    marks = [
        text(
            16,
            22,
            f"Speed over the best peer: uniform keys, on an {run.context['gpu']}",
            'font-size="15" font-weight="bold"',
        )
    ]
    marks += [
        text(52, 92 + 24 * row, f"{size[:-1]} B", 'text-anchor="end"') for row, size in enumerate(SIZES)
    ]
    for panel, (key, title) in enumerate(KEYS.items()):
        left = 60 + 244 * panel
        marks.append(text(left + 114, 48, f"Key: {title}", 'text-anchor="middle" font-weight="bold"'))
        for column, (count, label) in enumerate(COUNTS.items()):
            x = left + 38 * column
            marks.append(text(x + 19, 68, label, 'text-anchor="middle" fill="#666666" font-size="11"'))
            for row, size in enumerate(SIZES):
                ratio = run.one(f"sort/{size}/{key}/{count}/uniform").ratio()
                colour = f'fill="{"#009e73" if ratio >= 1 else "#d55e00"}" fill-opacity="{min(abs(math.log2(ratio)) / 3 + 0.05, 0.8):.2f}"'
                marks.append(f'<rect x="{x}" y="{80 + 24 * row}" width="37" height="23" {colour}/>')
                marks.append(
                    text(
                        x + 19,
                        92 + 24 * row,
                        f"{ratio:.2f}" if ratio < 1 else f"{ratio:.1f}",
                        'text-anchor="middle"',
                    )
                )
    return svg(790, 262, marks)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=argparse.FileType())
    run = Results(parser.parse_args().json)
    if "gpu" not in run.context:
        fill_page(HERE / "cpu.md", cpu_parts(run))
        return
    for name, parts, chart in (
        ("performance", performance_parts, overview_chart),
        ("sorting", sorting_parts, sorting_chart),
    ):
        fill_page(HERE / f"{name}.md", parts(run))
        (HERE / f"{name}.svg").write_text(chart(run), encoding="utf-8")


if __name__ == "__main__":
    main()
