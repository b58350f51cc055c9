#!/usr/bin/env python3
"""Rewrites the tables in handwritten.md and the chart handwritten.svg from the output of `compare --csv`."""

import argparse
import csv
import math
import sys
from pathlib import Path

from figure_tools import dot, fill_page, line, markdown, rounded, svg, text

PAGE = Path(__file__).with_name("handwritten.md")
CHART = PAGE.with_suffix(".svg")

TITLES = {
    "sum": "Sum of {} floats",
    "argmax": "Argmax of {} floats",
    "sort": "Sort of {} 32-byte records",
    "add_one": "Adding one to {} floats",
}
CHARTED = ("sum", "argmax", "sort")
COLUMNS = {
    "ms": "ms",
    "gb_per_s": "GB/s",
    "percent_of_peak": "% of peak",
    "ms_with_transfers": "ms with transfers",
    "relative_error": "Relative error",
}
COLOURS = {"CPU": "#999999", "hand-written": "#0072b2", "Thrust and CUB": "#e69f00", "muster": "#009e73"}

WIDTH, LEFT, RIGHT, LINE = 760, 230, 690, 20


def read_problems(file):
    """The rows of each problem, and the name of the GPU."""
    reader = csv.DictReader(file)
    if not {"problem", "count", "method", "device", *COLUMNS} <= set(reader.fieldnames or ()):
        sys.exit("the input is not the output of compare --csv")
    rows = list(reader)
    problems = {name: [row for row in rows if row["problem"] == name] for name in TITLES}
    for name, its_rows in problems.items():
        if all(row["device"] == "CPU" for row in its_rows):
            sys.exit(f"the input has no GPU rows for {name}: run all of compare, on a machine with a GPU")
    return problems, next(row["device"] for row in rows if row["device"] != "CPU")


def title(rows):
    count = int(rows[0]["count"])
    return TITLES[rows[0]["problem"]].format(
        f"2^{count.bit_length() - 1}" if count & (count - 1) == 0 else count
    )


def table(rows, gpu):
    columns = [column for column in COLUMNS if any(row[column] for row in rows)]
    lines = []
    for row in rows:
        cells = (
            rounded(row[column]) if column.startswith("ms") and row[column] else row[column]
            for column in columns
        )
        lines.append([row["method"], *cells])
    return f"{title(rows)}, {gpu}:\n\n" + markdown(
        ["Method", *(COLUMNS[column] for column in columns)], lines
    )


def family(row):
    if row["device"] == "CPU":
        return "CPU"
    return next((name for name in COLOURS if row["method"].startswith(name)), "Thrust and CUB")


def chart(panels, gpu):
    """Dots rather than bars, since a logarithmic axis has no zero for a bar to start from."""
    times = [
        float(row[column])
        for rows in panels
        for row in rows
        for column in ("ms", "ms_with_transfers")
        if row[column]
    ]
    lowest, highest = math.floor(math.log10(min(times))), math.ceil(math.log10(max(times)))

    def x_of(milliseconds):
        return LEFT + (RIGHT - LEFT) * (math.log10(float(milliseconds)) - lowest) / (highest - lowest)

    marks = [text(16, 22, f"Time on {gpu}; further left is faster", 'font-size="15" font-weight="bold"')]
    for x, words, hollow in ((22, "data in place (labelled, in ms)", False), (250, "with transfers", True)):
        marks += [dot(x, 46, "#444444", hollow), text(x + 10, 46, words)]
    y = 80
    for rows in panels:
        marks.append(text(16, y, title(rows), 'font-weight="bold"'))
        for power in range(lowest, highest + 1):
            x = x_of(10**power)
            marks.append(line(x, y + LINE // 2, x, y + LINE * len(rows) + LINE // 2, "#e4e4e4"))
            marks.append(
                text(
                    x, y + LINE * (len(rows) + 1), f"{10**power:g} ms", 'text-anchor="middle" fill="#666666"'
                )
            )
        for row in rows:
            y += LINE
            x, colour = x_of(row["ms"]), COLOURS[family(row)]
            marks.append(text(LEFT - 24, y, row["method"], 'text-anchor="end"'))
            if row["ms_with_transfers"]:
                far = x_of(row["ms_with_transfers"])
                marks += [line(x, y, far, y, colour), dot(far, y, colour, hollow=True)]
            marks += [
                dot(x, y, colour),
                text(x - 9, y, rounded(row["ms"]), 'text-anchor="end" font-size="11"'),
            ]
        y += 3 * LINE - 6
    return svg(WIDTH, y - LINE, marks)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "csv", nargs="?", type=argparse.FileType(), default=sys.stdin, help="default: standard input"
    )
    problems, gpu = read_problems(parser.parse_args().csv)

    fill_page(PAGE, {name: table(rows, gpu) for name, rows in problems.items()})
    CHART.write_text(chart([problems[name] for name in CHARTED], gpu), encoding="utf-8")


if __name__ == "__main__":
    main()
