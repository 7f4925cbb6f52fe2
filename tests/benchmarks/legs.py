"""`uv run python -m tests.benchmarks.legs [SEEDS] [--jobs N]`: checks every leg of the base world's seeds 1 and up."""

import argparse
import math
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from statistics import median

from tests.support.legs import LegReport, check_run


def reports_of(seed):
    """Checks the legs of one seed. An exception counts as a fault, so that the other seeds still run."""
    try:
        return check_run(seed)
    except Exception as error:
        return [LegReport([repr(error)], 0, False, 0)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="?", type=int, default=1000, help="how many seeds to check")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many processes to use")
    options = parser.parse_args()
    seeds = range(1, options.seeds + 1)
    runs = []
    with ProcessPoolExecutor(options.jobs) as pool:
        for seed, reports in zip(seeds, pool.map(reports_of, seeds), strict=True):
            runs.append(reports)
            for number, report in enumerate(reports, 1):
                for fault in report.faults:
                    print(f"Seed {seed}, leg {number}: {fault}", flush=True)
    legs = [report for reports in runs for report in reports]
    failures = sum(bool(report.faults) for report in legs)
    extra_days = Counter(report.extra_days for report in legs if report.extra_days)
    print(f"{len(runs)} seeds, {len(legs)} legs, {failures} with a fault")
    print(f"Legs on shaped land: {sum(report.is_shaped for report in legs)}")
    print(f"Legs with extra days: {extra_days.total()}, by the number of days {dict(sorted(extra_days.items()))}")
    times = sorted(report.seconds * 1000 for reports in runs for report in reports[1:])
    if times:
        slow = times[math.ceil(0.99 * len(times)) - 1]
        figures = f"median {median(times):.0f}, 99th percentile {slow:.0f}, worst {times[-1]:.0f}"
        print(f"Beginning a later leg, in ms of processor time: {figures}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
