#!/usr/bin/env python3
"""Rewrites the docs' tables and charts from the JSON of the GPU's benchmarks, or of muster_cpu_benchmarks."""

import argparse
import math
from pathlib import Path
from statistics import geometric_mean

from benchmark_results import Results, times
from figure_tools import dot, fill_page, line, markdown, rounded, svg, text

HERE = Path(__file__).parent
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
FROM_A_MILLION = {"1000000": "10^6", "2^24": "2^24", "2^27": "2^27"}
FOUR_COUNTS = {"100000": "10^5", **FROM_A_MILLION}


def sorting_parts(run):
    narrow = "(8|12|16|28|32)B"
    matrix = run.summary(
        [
            ("Unordered keys, 10^5 to 67 million records", "sort/.*"),
            ("Of those: up to 32 B, by 64 bits", f"sort/{narrow}/(uint64|pair)/.*"),
            ("Up to 32 B, by a float", f"sort/{narrow}/float/.*"),
            ("64 B and 248 B", "sort/(64|248)B/.*"),
            ("2^27 and 2^28 records, by 64 bits", "huge/.*/uint64/.*"),
            ("The same by a float", "huge/.*/float/.*"),
            ("Counts and sizes between the chart's", "between/.*"),
            ("Hostile keys", "hostile/.*"),
            ("Up to 10^4 records", "(sort|hostile|between)_tiny/.*"),
            ("Nearly in order, or reversed", "sort_presorted/.*/(nearly_sorted|reversed)"),
            ("In order already, from 10^6", r"sort_presorted/.*/\d{7,}/sorted"),
        ]
    )
    narrow_keys = run.by_count(
        FROM_A_MILLION,
        [
            ("Bare floats", "values/4B/float/{}/uniform"),
            ("Bare halves", "short_keys/bare/half/{}"),
            ("Records of 4 to 16 B by 8 to 21 bits", r"short_keys/\d+B/.*/{}"),
            ("32-bit keys and values in two arrays", "separate_arrays/uint32/{}"),
            ("The same with 64-bit keys", "separate_arrays/uint64/{}"),
        ],
    )
    others = run.listing(
        "",
        [
            ("8 arrays of 2^18 by a 21-bit cell", "separate_arrays/8_arrays/2^18"),
            ("The same of 2^23", "separate_arrays/8_arrays/2^23"),
            ("4.4 billion 32-bit keys", "beyond_32_bits/uint32/4400000000"),
        ],
    )
    large = run.listing(
        "67 million, uniform",
        [
            (f"{size[:-1]} B, {KEYS[key]}", f"sort/{size}/{key}/67000000/uniform")
            for size in ("8B", "16B", "32B", "248B")
            for key in ("float", "uint64")
        ],
    )
    two_records, empty_launch = run.one("floor/two_records").against()
    return {
        "sort_matrix": f"{matrix}\n{large}\nSorting two records takes {two_records:.1f} µs, and an empty launch {empty_launch:.1f} µs.\n",
        "sort_narrow": f"{narrow_keys}\n{others}",
        "sort_interfaces": run.summary(
            [
                ("Blocking", "blocking_sort/.*"),
                ("A key function", "function_sort/.*"),
                ("`sort_into`", "sort_into/.*"),
                ("`argsort`", "argsort/.*"),
                ("`argsort`, against `torch.sort`", "argsort/.*", "PyTorch"),
                ("Any of those on 3,000 records", "(blocking_sort|function_sort|sort_into|argsort)_tiny/.*"),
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
                ("The same with each key about twice", f"records_twins/(8|16|32)B/{large}", "IPS4o"),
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
        "segments": run.summary(
            [
                ("Sums of rows of floats and doubles", "row_sum/(float|double)/.*"),
                ("Sums of rows of integers", "row_sum/int32/.*"),
                ("Sums of ragged segments", "ragged_sum/.*"),
                ("Maxima of rows and ragged segments", "(row|ragged)_max/.*"),
                ("Their `argmax`", "(row|ragged)_argmax/.*"),
                ("Their sorts, against `std::sort`", "(row|ragged)_sort/.*"),
                ("Sums by keys in order", "sorted_groups/.*"),
                ("Sums by dense keys, against an array whose size is known", "dense_groups/.*"),
                ("Sums by sparse keys, against `std::unordered_map`", "sparse_groups/.*"),
            ]
        ),
        "threads": run.summary(
            [
                ("On an idle machine", "idle/.*"),
                ("Beside busy threads, from one to as many as cores", "busy/.*"),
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
    sorted_peers = "(CUB|RAFT).*, sorted"
    libraries = "(CUB|RAFT).*"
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
                ("Top 1,000", "top_k/1/2^28/1000/normal"),
            ],
        ),
        "top_k": run.by_count(
            FOUR_COUNTS,
            [
                ("`top_k`, against CUB", "top_k/1/{}/.*", libraries),
                ("`argtop_k`, against CUB and RAFT", "argtop_k/1/{}/.*", libraries),
                ("The same, against `torch.topk`", "argtop_k/1/{}/.*", "PyTorch"),
            ],
        )
        + "\n"
        + run.summary(
            [
                ("1 to 65,536 rows, k from 8 to 2,048, against CUB and RAFT", "argtop_k_rows/.*", libraries),
                ("The same, against those that sort", "argtop_k_rows/.*", sorted_peers),
                ("2^26 uniform, ascending, equal or periodic floats, k up to half", "top_k_hard/.*", libraries),
            ]
        ),
        "segments": run.by_count(
            FOUR_COUNTS,
            [
                ("Sums of segments, against CUB", "segmented_sum/{}/.*", "CUB.*"),
                ("Against plain kernels too", "segmented_sum/{}/.*"),
                ("Argmax of segments, against CUB", "segmented_argmax/{}/.*", "CUB.*"),
                ("Against plain kernels too", "segmented_argmax/{}/.*"),
                ("Sums and argmax of rows, against CUB", r"row_\w+/{}/.*", "CUB.*"),
                ("Against plain kernels too", r"row_\w+/{}/.*"),
            ],
        )
        + "\n"
        + run.by_count(
            {"100000": "10^5", "1000000": "10^6", "2^26": "2^26"},
            [
                ("Sorts of floats in segments", "segmented_sort/float/{}/.*"),
                ("Of 16 B records", "segmented_sort/16B/{}/.*"),
            ],
        ),
        "offsets": run.summary(
            [
                ("`segment_offsets`, against `thrust::lower_bound`", "segment_offsets/.*", "Thrust"),
                ("Against a kernel that marks boundaries too", "segment_offsets/.*"),
            ]
        ),
        "groups": run.by_count(
            FROM_A_MILLION,
            [
                ("Sums by sparse keys, against a sort and `ReduceByKey`", "sum_by_key_(sparse|zipf)/{}/.*"),
                ("By dense keys, against `atomicAdd`", "sum_by_key_dense/{}/.*"),
                ("By sorted keys, against `ReduceByKey`", "sum_by_key_sorted/{}/.*"),
                ("Counts of dense keys, against `atomicAdd` and a histogram", "count_by_key_dense/{}/.*"),
            ],
        ),
        "machine": f"The figures are from {context['date'][:10]}: an {context['gpu']} that moved "
        f"{float(context['bytes_per_second']) / 1e9:.0f} GB/s, and {context['num_cpus']} host cores.\n"
        f"There was one run for each CCCL, {' and '.join(run.cccl_versions)}.\n",
        **host_parts(run),
    }


def step_parts(run):
    steps = {
        "Gather, 4 B": "gather/4B",
        "Gather, 64 B": "gather/64B",
        "Gather, 248 B": "gather/248B",
        "Copy of a member": "copy_column",
        "Encode, with a copy of 64 B": "encode",
        "Runs of 8": "runs/8",
        "Runs of 1,000": "runs/1000",
    }
    counts = {"100000": "10^5", "2^24": "2^24", "2^24/few_in_use": "1,000 in use of 2^24"}
    return {
        "steps": run.by_count(counts, [(label, f"step/{name}/{{}}") for label, name in steps.items()])
        + "\n"
        + run.by_count(
            FROM_A_MILLION,
            [("Radix sort of records, against `SortPairs`", r"short_keys/\w+/(?!computed).*/{}", "CUB pairs")],
        )
    }


def overview_chart(run):
    kinds = {
        "Sort of structs up to 32 B, by 64 bits": "sort/(8|12|16|28|32)B/(uint64|pair)/.*",
        "The same by a float": "sort/(8|12|16|28|32)B/float/.*",
        "Sort of structs of 64 B and 248 B": "sort/(64|248)B/.*",
        "Sort of separate arrays": "separate_arrays/.*",
        "Sort of a std::vector": "host_sort/.*",
        "Segmented sort": "segmented_sort/.*",
        "Exact sum, against an inexact one": "sum/.*",
        "Argmax": "argmax/.*",
        "Top-k, from 2^24": r"(arg)?top_k/1/2\^.*",
        "Sums and argmax of segments and rows": "(segmented|row)_(sum|argmax)/.*",
        "Sum by sparse keys": "sum_by_key_(sparse|zipf)/.*",
        "Sum by dense or sorted keys": "sum_by_key_(dense|sorted)/.*",
    }

    def x_of(ratio):
        return 510 + 56 * math.log2(ratio)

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
    for ratio in (0.125, 0.25, 0.5, 1, 2, 4, 8):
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
                ratio = run.all(f"sort(_tiny)?/{size}/{key}/{count}/uniform")[0].ratio()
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
    parser.add_argument("json", type=argparse.FileType(), nargs="+", help="the first must be of a whole run")
    run = Results(parser.parse_args().json)
    if "gpu" not in run.context:
        fill_page(HERE / "cpu.md", cpu_parts(run))
        return
    fill_page(HERE / "kernels.md", step_parts(run))
    for name, parts, chart in (
        ("performance", performance_parts, overview_chart),
        ("sorting", sorting_parts, sorting_chart),
    ):
        fill_page(HERE / f"{name}.md", parts(run))
        (HERE / f"{name}.svg").write_text(chart(run), encoding="utf-8")


if __name__ == "__main__":
    main()
