"""Footnote and the plain agent, one after the other, on questions that never repeat.

python -m benchmarks.speed [idle] [single] [instant] [burst] [flood] [--repeats 3] [--keep FOLDER]
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.rig import CONDITIONS, Program, Rig, open_rig, print_table
from benchmarks.shop import Shop
from benchmarks.speed import parts, report
from benchmarks.speed.parts import MODEL_SECONDS, Bench, Figures
from bot.commands.session import run

PARTS = {
    part.__name__: part
    for part in (parts.idle, parts.single, parts.instant, parts.burst, parts.flood)
}
COMPARED = ("single", "instant", "burst")
ARTICLES, CAMPAIGNS, DAYS = 300, 200, 365
WARM_UP_QUESTIONS = 4


async def compare(options: argparse.Namespace, folder: Path) -> None:
    chosen = [name for name in PARTS if name in (options.parts or PARTS)]
    load, plain = os.getloadavg()[0], {}
    async with open_rig(Shop(ARTICLES, CAMPAIGNS, DAYS), folder) as rig:
        await rig.command("search", "warranty")  # It returns once all is embedded.
        async with rig.listener() as listener, rig.worker() as worker:
            ours = await measure(rig, {"listener": listener, "worker": worker}, chosen, options)
    if compared := [name for name in chosen if name in COMPARED and not options.alone]:
        async with open_rig(Shop(ARTICLES, CAMPAIGNS, DAYS), folder) as rig, rig.baseline() as bot:
            plain = await measure(rig, {"worker": bot}, compared, options)
    print(f"{CONDITIONS} A model call takes {MODEL_SECONDS:g} s. Times are medians.")
    print(f"{ARTICLES} articles, {CAMPAIGNS} campaigns over {DAYS} days, default settings.")
    print(f"All on {os.cpu_count()} cores, with a load of {load:.1f} beforehand.\n")
    print_table(report.rows(ours, plain))


async def measure(
    rig: Rig, programs: dict[str, Program], names: list[str], options: argparse.Namespace
) -> dict[str, Figures]:
    await rig.ask_in_turn(rig.shop.plain_questions(WARM_UP_QUESTIONS))
    bench = Bench(rig, programs, options.repeats, options.in_flight)
    return {name: await PARTS[name](bench) for name in names}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all")
    parser.add_argument("--repeats", type=int, default=3, choices=range(1, 11), metavar="1..10")
    parser.add_argument("--in-flight", type=int, default=500, help="questions in the flood")
    parser.add_argument("--alone", action="store_true", help="leave out the plain agent")
    parser.add_argument("--keep", type=Path, help="keep the indexes and logs here, for next time")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}")
    with TemporaryDirectory() as temporary:
        run(compare(options, (options.keep or Path(temporary)).resolve()))


if __name__ == "__main__":
    main()
