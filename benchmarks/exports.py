"""Times `postroom init` on a made-up export of the usual size and of ten times that: python -m benchmarks.exports."""

import csv
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

HEADER = "Order ID,Order Date,Customer ID,Customer Name,Region,Product,Quantity,Unit Price,Discount,Sales,Balance"
LAST_COLUMN = 16_384


def rows(count: int) -> Iterator[list[object]]:
    random, balance = Random(1), 0.0
    for number in range(count):
        day, customer = date(2023, 1, 1) + timedelta(days=number * 1000 // count), random.randrange(count // 20)
        quantity, price = random.randint(1, 9), round(random.uniform(1, 99), 2)
        balance = round(balance + (sales := round(quantity * price, 2)), 2)
        names = [f"C{customer}", f"Name {customer}", random.choice("NSEW"), f"P{random.randrange(500)}"]
        yield [number // 2, day, *names, quantity, price, random.choice([0, 0.1, 0.2]), sales, balance]


def write_csv(path: Path, count: int) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([HEADER.split(",")])
        csv.writer(file).writerows(rows(count))


def write_xlsx(path: Path, count: int) -> None:
    """With a formatted empty cell in column XFD of the header."""
    book, names = Workbook(write_only=True), HEADER.split(",")
    sheet = book.create_sheet()
    stray = WriteOnlyCell(sheet)
    stray.number_format = "0.0"
    sheet.append([*names, *[None] * (LAST_COLUMN - len(names) - 1), stray])
    for row in rows(count):
        sheet.append(row)
    book.save(path)


def measure(path: Path) -> str:
    command = [sys.executable, "-c", "from postroom.cli.main import main; main()", "init", path.name]
    started = time.monotonic()
    process = subprocess.Popen(command, cwd=path.parent, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"init failed on {path.name}.")
    seconds = f"{time.monotonic() - started:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU"
    return f"{path.stat().st_size / 1e6:.1f} MB: {seconds}, {usage.ru_maxrss // 1024} MB of memory"


if __name__ == "__main__":
    for suffix, write, usual in (("csv", write_csv, 100_000), ("xlsx", write_xlsx, 10_000)):
        for count in (usual, usual * 10):
            with TemporaryDirectory() as folder:
                write(path := Path(folder, f"export.{suffix}"), count)
                print(f"{suffix}, {count:,} rows, {measure(path)}", flush=True)
