"""Reads the JSON of the benchmarks, and makes tables of it."""

import json
import re
import sys
from dataclasses import dataclass
from statistics import geometric_mean

from figure_tools import markdown, rounded

ANY_PEER = "(?!(bytes|real_time|cpu_time|muster::cpu|PyTorch)$).*"


def times(ratio):
    return f"{ratio:.2f}x" if ratio < 10 else f"{ratio:.0f}x"


@dataclass
class Contest:
    name: str
    runs: list  # each has times in microseconds, with muster's as real_time

    @property
    def times(self):
        return self.runs[0]

    def against(self, peers=ANY_PEER):
        """muster's time and that of the best peer whose name matches, from the run least favourable to muster."""
        pairs = [
            (run["real_time"], time)
            for run in self.runs
            for peer, time in run.items()
            if re.fullmatch(peers, peer)
        ]
        if not pairs:
            sys.exit(f"{self.name} has no peer like {peers}")
        return min(pairs, key=lambda pair: pair[1] / pair[0])

    def ratio(self, peers=ANY_PEER):
        own, other = self.against(peers)
        return other / own


class Results:
    """Runs on one machine, which may differ in their peers. The first gives the context."""

    def __init__(self, files):
        runs = [json.load(file) for file in files]
        self.context = runs[0]["context"]
        self.cccl_versions = sorted({run["context"]["cccl"] for run in runs if "cccl" in run["context"]})
        self.contests = {}
        for row in (row for run in runs for row in run["benchmarks"]):
            name = row["name"].split("/iterations")[0]
            if "bytes" not in row:
                sys.exit(f"{name} failed")
            measured = {key: value for key, value in row.items() if isinstance(value, float)}
            self.contests.setdefault(name, Contest(name, [])).runs.append(measured)

    def all(self, pattern):
        found = [contest for name, contest in self.contests.items() if re.fullmatch(pattern, name)]
        return found or sys.exit(f"the run has no contest like {pattern}")

    def one(self, name):
        return self.all(re.escape(name))[0]

    def ratios(self, pattern, peers=ANY_PEER):
        return [contest.ratio(peers) for contest in self.all(pattern)]

    def summary(self, lines):
        """Each line is a label, a pattern, and perhaps a pattern of peers."""
        rows = []
        for label, *choice in lines:
            ratios = self.ratios(*choice)
            rows.append(
                [label, str(len(ratios)), *map(times, (geometric_mean(ratios), min(ratios), max(ratios)))]
            )
        return markdown(["", "Contests", "Geometric mean", "Worst", "Best"], rows)

    def by_count(self, counts, lines):
        """The same with a column for each count, which takes the place of {} in a pattern."""

        def cell(pattern, *peers):
            ratios = self.ratios(pattern, *peers)
            worst = f" ({min(ratios):.2f})" if len(ratios) > 1 else ""
            return times(geometric_mean(ratios)) + worst

        rows = [
            [label, *(cell(pattern.replace("{}", re.escape(count)), *peers) for count in counts)]
            for label, pattern, *peers in lines
        ]
        return markdown(["", *counts.values()], rows)

    def listing(self, heading, lines):
        """Each line is a label and a contest's name."""
        rows = []
        for label, name in lines:
            contest = self.one(name)
            own, other = contest.against()
            share = contest.times["bytes"] / own * 1e8 / float(self.context["bytes_per_second"])
            rows.append([label, rounded(own), rounded(other), times(other / own), f"{share:.0f}%"])
        return markdown([heading, "muster, µs", "Peer, µs", "Ratio", "Bandwidth"], rows)
