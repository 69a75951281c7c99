"""Prints Google Benchmark results as Markdown tables, and draws peers.json as chart.svg beside it.

Only benchmarks named "case/contender" are read. Each figure is that of the fastest repetition.
"""

import argparse
import json
from collections.abc import Collection
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from statistics import geometric_mean, median

import matplotlib as mpl
from matplotlib.figure import Figure

SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
READ = "bare read"
LEVEL = 0.9


@dataclass(frozen=True)
class Timing:
    seconds: float
    bytes_per_second: float | None

    @property
    def speed(self) -> float:
        return self.bytes_per_second or 1 / self.seconds

    def __str__(self) -> str:
        unit = next((unit for unit in ("s", "ms", "us") if self.seconds >= SECONDS[unit]), "ns")
        return f"{self.seconds / SECONDS[unit]:.3g} {unit}"


Results = dict[str, dict[str, Timing]]


def load(path: Path) -> Results:
    results: Results = {}
    for run in sorted(json.loads(path.read_text())["benchmarks"], key=itemgetter("family_index")):
        if run["run_type"] != "iteration":
            continue
        if run.get("error_occurred"):
            raise SystemExit(f"{run['name']}: {run['error_message']}")
        case, contender, *_ = run["name"].split("/")
        timing = Timing(run["real_time"] * SECONDS[run["time_unit"]], run.get("bytes_per_second"))
        timings = results.setdefault(case, {})
        timings[contender] = min(timings.get(contender, timing), timing, key=lambda t: t.seconds)
    return results


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def print_peers(results: Results) -> None:
    names = list(dict.fromkeys(name for timings in results.values() for name in timings))
    print_row("GB/s", *names, "axfold / best peer")
    print_row(*["---"] * (len(names) + 2))
    leads, shares = [], []
    for case, timings in results.items():
        mine = timings["axfold"].speed
        leads.append(mine / max(t.speed for name, t in timings.items() if name not in ("axfold", READ)))
        shares.append(mine / timings[READ].speed)
        speeds = (f"{timings[name].speed / 1e9:.1f}" if name in timings else "" for name in names)
        print_row(case, *speeds, f"{leads[-1]:.2f}")
    print(f"\nOver the best peer that is {summary(leads)}, at {geometric_mean(shares):.0%} of a read.")


def leads_of(results: Results) -> dict[str, float]:
    """The time of each case's other contender over axfold's."""
    return {case: timings["axfold"].speed / list(timings.values())[-1].speed for case, timings in results.items()}


def summary(leads: Collection[float]) -> str:
    return f"{geometric_mean(leads):.2f} in the geometric mean and {median(leads):.2f} in the median"


def print_jobs(results: Results) -> None:
    print_row("Job", "Beside", "Its time over axfold's")
    print_row(*["---"] * 3)
    leads = leads_of(results)
    for case, timings in results.items():
        print_row(case, list(timings)[-1], f"{leads[case]:.2f}")
    print(f"\nThat is {summary(leads.values())}.")


def print_sweep(results: Results) -> None:
    print_row("The loop's time over axfold's", "Median", "Lowest", "Which is")
    print_row(*["---"] * 4)
    leads = leads_of(results)
    kinds: dict[str, dict[str, float]] = {}
    for case, lead in leads.items():
        kind, rest = case.split(", ", 1)
        kinds.setdefault(kind, {})[rest] = lead
    for kind, cases in kinds.items():
        lowest = min(cases, key=cases.__getitem__)
        print_row(kind, f"{median(cases.values()):.2f}", f"{cases[lowest]:.2f}", lowest)
    behind = sum(lead < LEVEL for lead in leads.values())
    print(f"\nThat is {summary(leads.values())}. {behind} of {len(leads)} shapes are below {LEVEL}.")


def print_costs(results: Results) -> None:
    print_row("Case", "Baseline", "Time over the baseline's, for equal bytes")
    print_row(*["---"] * 3)
    for case, timings in results.items():
        (name, baseline), *others = timings.items()
        print_row(case, f"{name}: {baseline}", ", ".join(f"{n}: {baseline.speed / t.speed:.2f}" for n, t in others))


def print_plans(results: Results) -> None:
    ratios: dict[str, dict[str, float]] = {}
    for case, timings in results.items():
        job, shape = case.split(", ")
        ratios.setdefault(job, {})[shape] = timings["plan"].seconds / timings["typed"].seconds
    shapes = list(next(iter(ratios.values())))
    print_row("Time of a plan over the typed call's", *shapes)
    print_row(*["---"] * (len(shapes) + 1))
    for job, row in ratios.items():
        print_row(job, *(f"{row[shape]:.2f}" for shape in shapes))


def draw(results: Results, path: Path) -> None:
    figure = Figure(figsize=(8, 1.2 + 0.34 * len(results)), layout="constrained")
    plot = figure.subplots()
    series = {"axfold": "#1f6fb4", "Eigen": "#e69f00", "oneDNN": "#8c8c8c"}
    for offset, (library, colour) in enumerate(series.items(), start=-1):
        shares = [
            100
            * max((t.speed for name, t in timings.items() if name.startswith(library)), default=0)
            / timings[READ].speed
            for timings in results.values()
        ]
        if any(shares):
            plot.barh([row + 0.27 * offset for row in range(len(shares))], shares, 0.27, color=colour, label=library)
    plot.axvline(100, color="black", linewidth=0.8, linestyle=":")
    plot.set_yticks(range(len(results)), list(results))
    plot.set_ylim(len(results) - 0.4, -0.6)
    plot.set_xlabel("Speed on one thread, % of a loop that only reads the input")
    plot.spines[["top", "right"]].set_visible(False)
    plot.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(series), frameon=False)
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "axfold"}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the benchmarks wrote their JSON files")
    folder = parser.parse_args().folder
    tables = {
        "peers": print_peers,
        "peers_plain_x86_64": print_peers,
        "jobs": print_jobs,
        "family": print_jobs,
        "sweep": print_sweep,
        "costs": print_costs,
        "compose": print_costs,
        "dispatch": print_costs,
        "plans": print_plans,
        "compile_time": print_costs,
    }
    for name, print_table in tables.items():
        if (path := folder / f"{name}.json").exists():
            print(f"\n## {name}\n")
            print_table(load(path))
    if (path := folder / "peers.json").exists():
        draw(load(path), folder / "chart.svg")
        print(f"\nThe chart is {folder / 'chart.svg'}")


if __name__ == "__main__":
    main()
