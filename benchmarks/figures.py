"""Scores the check of prose against free text.

python -m benchmarks.figures text FILE            JSON Lines of `draft`, `evidence`, `question`, `grounded` and `kind`
python -m benchmarks.figures forms FILE           JSON Lines of `text` and `values`
python -m benchmarks.figures time                 CPU time as the text grows
"""

import argparse
import json
import math
import time
from collections import defaultdict
from pathlib import Path

from postroom.language.numbers import find_figures
from postroom.services.writer.check import ungrounded_numbers


def report(label, verdicts):
    print(f"{label:<34}{sum(verdicts):>5} of {len(verdicts):<5}{sum(verdicts) / max(len(verdicts), 1):>7.1%}")


def rows_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def score_text(options):
    """Even rows are for tuning. The others are only ever counted, never shown."""
    rows = rows_of(options.paths[0])
    for half, part in (("tuning", rows[::2]), ("held out", rows[1::2]))[: 1 if options.show else 2]:
        flagged = defaultdict(list)
        for row in part:
            missing = ungrounded_numbers(row["draft"], row["evidence"], row["question"])
            flagged[row["grounded"]].append(bool(missing))
            if options.show and bool(missing) == row["grounded"]:
                print(row["kind"], missing, row["draft"], *row["evidence"], "", sep="\n")
        report(f"{half}: grounded, blocked", flagged[True])
        report(f"{half}: ungrounded, caught", flagged[False])


def score_forms(options):
    rows = rows_of(options.paths[0])
    for half, part in (("tuning", rows[::2]), ("held out", rows[1::2]))[: 1 if options.show else 2]:
        right = []
        for row in part:
            found = [figure.value for figure in find_figures(row["text"])]
            expected = list(map(float, row["values"]))
            right.append(len(found) == len(expected) and all(map(math.isclose, found, expected)))
            if options.show and not right[-1]:
                print(row["text"], row["values"], found)
        report(f"{half}: read exactly", right)


def measure_time(options):
    for count in (100, 1_000, 10_000):
        text = " ".join(f"Sales were ${n * 37 + 1000:,}." for n in range(count))
        started = time.process_time()
        ungrounded_numbers(text, [text])
        print(f"{count:>6} sentences {1000 * (time.process_time() - started):>9.1f} ms")


if __name__ == "__main__":
    commands = {"text": score_text, "forms": score_forms, "time": measure_time}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true", help="print each case that the check gets wrong")
    arguments = parser.parse_args()
    if arguments.command in ("text", "forms") and not arguments.paths:
        parser.error(f"{arguments.command} needs a file")
    commands[arguments.command](arguments)
