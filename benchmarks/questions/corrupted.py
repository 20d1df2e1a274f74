"""Corrupts the model's recorded plans by script, and counts how many would still be answered.

python -m benchmarks.questions.corrupted [FOLDER] [--show]

It starts from each recorded reading that passes the audit. A corrupted plan keeps the quotes, changed to back it up.
"""

import argparse
import asyncio
import os
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from unittest.mock import patch

from benchmarks.questions.__main__ import scored
from postroom.plans.describe import describe
from postroom.schemas.plan_json import encode
from postroom.services.extract import node
from postroom.services.extract.proposals.prompt import Proposal, Quote
from postroom.services.extract.proposals.vetting import audited
from tests.extract.corrupting import corruptions

FATES = ("rejected", "offered", "answered")


def fate(proposal, lattice, context):
    found = audited(proposal, lattice, context).audit
    return "rejected" if found.faults else "offered" if found.doubts else "answered"


def recorded_readings(company):
    with (
        patch.object(node, "judge", wraps=node.judge) as judge,
        patch.dict(os.environ, POSTROOM_ALWAYS_REWRITE="true"),
    ):
        asyncio.run(scored(company, "replayed"))
    for reader, first, proposals in (call.args for call in judge.call_args_list):
        for proposal in proposals.readings[:1]:
            if fate(proposal, first.lattice, reader.context) == "answered":
                yield proposal, first.lattice, reader.context


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent)
    parser.add_argument("--show", action="store_true", help="print those that would be answered")
    options, random, fates = parser.parse_args(), Random(1), defaultdict(Counter)
    for file in sorted(options.folder.resolve().rglob("replies.jsonl")):
        for proposal, lattice, context in recorded_readings(file.parent):
            for kind, plan, requoted in corruptions(proposal.decoded(), context.vocabulary, random):
                quotes = [
                    Quote(words=each.words, means=requoted.get(each.means, each.means)) for each in proposal.quotes
                ]
                result = fate(Proposal(plan=encode(plan), quotes=quotes), lattice, context)
                fates[kind][result] += 1
                if options.show and result == "answered":
                    print(f"{kind}: {lattice.text}\n    {describe(plan, context.vocabulary.registry)}")
    print(f"\n{'corruption':<36}{'plans':>6}" + "".join(f"{each:>10}" for each in FATES))
    for kind, counts in [*sorted(fates.items()), ("total", sum(fates.values(), Counter()))]:
        print(f"{kind:<36}{counts.total():>6}" + "".join(f"{counts[each]:>10}" for each in FATES))


if __name__ == "__main__":
    main()
