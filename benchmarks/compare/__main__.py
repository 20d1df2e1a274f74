"""Runs one graph and workload on Postroom, LangGraph and Google's ADK. Exits 1 if a target is missed. Linux only."""

import argparse
import logging
import signal
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.compare.rows import PEERS, Rows
from benchmarks.processes import ROOT

TARGETS = [
    "cpu_as_a_plan",
    "cpu_as_text",
    "cpu_with_32_in_flight",
    "burst",
    "ten_times_the_questions",
    "one_at_a_time",
    "ten_thousand_conversations",
    "ten_times_the_work",
    "tracing",
]
REPORTS = ["launch", "as_users_run_it", "everyday_load", "copies_of_the_writer", "floor"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers-python", type=Path, default=ROOT / ".tools/peers/bin/python", help="has the peers")
    parser.add_argument("--only", nargs="+", choices=REPORTS + TARGETS, default=REPORTS + TARGETS)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="with none, Postroom runs alone")
    parser.add_argument("--scale", type=float, default=1, help="of every count of questions, for a trial run")
    options = parser.parse_args()
    logging.disable(logging.CRITICAL)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(line_buffering=True)
    met, started = {}, time.monotonic()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        rows = Rows(stack, folder, options.peers, options.peers_python.absolute(), options.scale)
        for name in options.only:
            print(f"{name.replace('_', ' ')} (at {time.monotonic() - started:.0f} s)")
            if (is_met := getattr(rows, name)()) is not None:
                met[name] = is_met
                print("  met" if is_met else "  MISSED")
    print(f"{sum(met.values())} of {len(met)} rows met, in {time.monotonic() - started:.0f} s")
    sys.exit(0 if all(met.values()) else 1)


if __name__ == "__main__":
    main()
