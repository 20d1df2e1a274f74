"""How often a "why" names a planted cause, and how fast: python -m benchmarks.causes [--trials N] [--speed]"""

import argparse
import asyncio
from collections import Counter

from benchmarks.causes.kinds import KINDS
from benchmarks.causes.speed import time_a_million_rows
from benchmarks.causes.trials import is_right, trials


async def score(count: int) -> None:
    print(f"{'':44} right  wrong  none")
    for name in KINDS:
        verdicts = Counter(
            ["right" if is_right(cause, why) else "wrong" if why.drivers else "none"
             async for cause, why in trials(name, range(count))]
        )  # fmt: skip
        print(f"{name:44} {verdicts['right']:5} {verdicts['wrong']:6} {verdicts['none']:5}", flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--trials", type=int, default=40, help="of each kind")
parser.add_argument("--speed", action="store_true", help="time a million rows instead")
arguments = parser.parse_args()
asyncio.run(time_a_million_rows() if arguments.speed else score(arguments.trials))
