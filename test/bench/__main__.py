"""Runs benchmark cases. Fails if answers disagree or a target is missed."""

import argparse
import importlib
import os
import pkgutil
import platform
import sys
from collections.abc import Callable
from statistics import median

import bench
from bench.harness import Case, Cost, Costs, Target, Unavailable, measure


def discover() -> dict[str, Callable[[], Case]]:
    names = [module.name for module in pkgutil.iter_modules(bench.__path__) if module.name != "__main__"]
    return {
        f"{module}.{name.removeprefix('case_')}": function
        for module in names
        for name, function in vars(importlib.import_module(f"bench.{module}")).items()
        if name.startswith("case_")
    }


def race(case: Case, repeats: int) -> tuple[Costs, list[str]]:
    """Median costs, and the contenders whose answers differ. Taking turns spreads noise evenly."""
    rounds = [[measure(contender) for contender in case.contenders] for _ in range(case.repeats or repeats)]
    costs: dict[str, Cost] = {}
    first_answers: dict[str, object] = {}
    dissenters = []
    for contender, runs in zip(case.contenders, zip(*rounds, strict=True), strict=True):
        cpu, wall, memory = zip(*((run.cpu, run.wall, run.mebibytes) for run, _ in runs), strict=True)
        costs[contender.name] = Cost(median(cpu), median(wall), median(memory), contender.work)
        answer = runs[0][1]
        if answer is not None and not case.agree(first_answers.setdefault(contender.job, answer), answer):
            dissenters.append(contender.name)
    return costs, dissenters


def judge(target: Target, costs: Costs) -> bool:
    value = target.measure(costs)
    bounds = {"at least": target.at_least, "at most": target.at_most}
    wanted = ", ".join(f"{word} {bound:g}" for word, bound in bounds.items() if bound is not None)
    missed = (target.at_least is not None and value < target.at_least) or (
        target.at_most is not None and value > target.at_most
    )
    verdict = "MISSED" if missed else "met" if wanted else ""
    print(f"  {verdict:6}  {target.label} = {value:.2f} ({wanted or 'no target'})")
    return not missed


def run(name: str, make_case: Callable[[], Case], repeats: int) -> bool:
    try:
        case = make_case()
    except Unavailable as reason:
        print(f"\n{name}: skipped: {reason}")
        return True
    print(f"\n{name}: {case.about}", flush=True)
    costs, dissenters = race(case, repeats)
    width = max(map(len, costs))
    print(f"  {'':{width}}     CPU s    wall s  peak MiB" + (f"  ns per {case.unit}" if case.unit else ""))
    for contender, cost in costs.items():
        rate = f"  {cost.cpu / cost.work * 1e9:10.2f}" if case.unit else ""
        print(f"  {contender:{width}}  {cost.cpu:8.3f}  {cost.wall:8.3f}  {cost.mebibytes:8.0f}{rate}")
    if dissenters:
        print(f"  WRONG   the answer differs for: {', '.join(dissenters)}")
    verdicts = [judge(target, costs) for target in case.targets]
    return all(verdicts) and not dissenters


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("cases", nargs="*", help="modules or cases to run (default: all)")
    parser.add_argument("--repeats", type=int, default=3, help="runs behind each median")
    parser.add_argument("--list", action="store_true", help="name the cases and stop")
    arguments = parser.parse_args()
    cases = discover()
    if unknown := set(arguments.cases) - set(cases) - {name.partition(".")[0] for name in cases}:
        parser.error(f"no case {', '.join(sorted(unknown))}; there are {', '.join(cases)}")
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    chosen = [
        name for name in cases if not arguments.cases or {name, name.partition(".")[0]} & {*arguments.cases}
    ]
    if arguments.list:
        print("\n".join(chosen))
        return 0
    print(f"{platform.machine()}, {os.cpu_count()} cores; medians of {arguments.repeats} runs")
    failed = [name for name in chosen if not run(name, cases[name], arguments.repeats)]
    print(f"\nfailed: {', '.join(failed)}" if failed else "\nno answer differed and no target was missed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
