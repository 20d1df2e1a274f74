"""Scores the reader with no model, and times it.

python -m benchmarks.reading domains [FILE...]         questions with their right readings (tests/extract/domains)
python -m benchmarks.reading periods FILE              JSON Lines: text, today, start, end_exclusive
python -m benchmarks.reading offtopic FILE [REGISTRY]  JSON Lines: text
python -m benchmarks.reading questions FILE REGISTRY   JSON Lines: question, and answer as rows
python -m benchmarks.reading speed                     everyday and longest questions, with 50,000 names
"""

import asyncio
import json
import random
import sys
import time
from collections import Counter
from datetime import date
from pathlib import Path
from statistics import median, quantiles

from postroom.client import Client
from postroom.deployment import Blueprint, in_process
from postroom.examples.acme import REGISTRY
from postroom.language.calendar import Calendar
from postroom.language.periods import find_periods
from postroom.language.words import plain_words, split
from postroom.registry.load import load_registry
from postroom.schemas.memory import Memory
from postroom.schemas.question import Question
from postroom.services.extract.reader import MOST_WORDS, Reader
from tests.extract.domain import DOMAINS, Domain, written

ABOUT_A_NAME = (
    "How many tickets did {} open last quarter?",
    "revenue for {} by month this year",
    "{} refunds YTD vs last year",
    "top 3 products by revenue excluding {}",
    "what share of revenue came from {} in 2024",
    "which agent had the best CSAT for {} in June?",
)
REPEATED = (
    "revenue",
    "revenue and refunds",
    "May",
    "Tom",
    "tickets for Tom in May and",
    "revenue by country vs",
    "revenue minus refunds per",
    "top 3 customers by revenue in",
    "revenue over 5 and",
    "what is the",
    "1 2 3",
    "revenue in 2024, 2023, June,",
    "Thanks. Revenue by plan?",
)


def records(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def answers(texts, registry_path):
    async def ask_all():
        registry = load_registry(Path(registry_path))
        user = next(member for team in registry.teams.values() for member in team.members)
        blueprint = Blueprint(registry, models=lambda role: None)
        async with in_process(blueprint) as process, Client(process.transport) as client:
            return [await client.ask(Question(text=text, user=user)) for text in texts]

    return asyncio.run(ask_all())


def domains(*paths):
    for path in paths or sorted(DOMAINS.glob("*.yaml")):
        domain, counts = Domain.load(path), Counter()
        for text, verdict, reading, expected in domain.results():
            counts[verdict] += 1
            if verdict != "right":
                got = written(reading, domain.registry)
                print(f"{verdict}: {text}\n    got  {got} {reading.text[:100]}\n    want {expected}")
        print(f"{Path(path).stem}: {dict(counts)}, {counts['right'] / counts.total():.1%} right")


def periods(path):
    rows, right = records(path), 0
    for row in rows:
        found = find_periods(split(row["text"]), Calendar(date.fromisoformat(row["today"])))
        got = [(str(each.period.start), str(each.period.end)) for each in found if each.period]
        if got == [(row["start"], row["end_exclusive"])]:
            right += 1
        else:
            print(f"{row['text']} (today {row['today']}): got {got}, want {row['start']} to {row['end_exclusive']}")
    print(f"{right} of {len(rows)} right")


def offtopic(path, registry=REGISTRY):
    texts = [row["text"] for row in records(path)]
    statuses = [answer.status for answer in answers(texts, registry)]
    for text, status in zip(texts, statuses, strict=True):
        if status != "declined":
            print(f"{status}: {text}")
    print(dict(Counter(statuses)))


def questions(path, registry):
    """An answer is right when it has the expected rows' number, and each of its figures stands in them."""
    rows, counts = records(path), Counter()
    for row, answer in zip(rows, answers([row["question"] for row in rows], registry), strict=True):
        expected = [cell for line in row["answer"] for cell in line if isinstance(cell, int | float)]
        figures = [fact.value for fact in answer.facts if fact.kind == "value"]
        agrees = len(figures) >= len(row["answer"]) and all(
            any(abs(figure - cell) < 0.51 for cell in expected) for figure in figures
        )
        verdict = "stopped" if not figures else "right" if agrees else "wrong"
        counts[verdict] += 1
        print(f"{verdict}: {row['question'][:110]}\n    {answer.understood or answer.text[:110]}")
    print(dict(counts))


def invented_names(count, chance):
    syllables = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
    names = set()
    while len(names) < count:
        words = ["".join(chance.choices(syllables, k=chance.randint(3, 4))).title() for _ in range(2)]
        names.add(" ".join([*words, chance.choice(["Ltd", "Inc", "GmbH", "Group"])]))
    return sorted(names)


def misspelt(name):
    return name[:3] + name[4:].rpartition(" ")[0]


def everyday_conversations(domain, names, chance):
    """No text is timed twice, so that no cache of an earlier question flatters a later one."""
    conversations = []
    for line in domain.lines:
        text = line.split(" => ")[0]
        if not text.startswith("> "):
            conversations.append([])
        conversations[-1].append(text.removeprefix("> "))
    picked = chance.sample(names, 300)
    return {
        "the domain's conversations": conversations,
        "a whole name": [[chance.choice(ABOUT_A_NAME).format(name)] for name in picked[:200]],
        "part of a name, misspelt": [[chance.choice(ABOUT_A_NAME).format(misspelt(name))] for name in picked[200:]],
    }


def longest_questions(domain, names, chance):
    """Each is as long as a question may be, and strains another stage of reading."""
    words = [word for line in domain.lines for word in line.split(" => ")[0].split() if word.isalpha()]
    picked = chance.sample(names, MOST_WORDS)
    texts = {
        "whole names": "revenue for " + " and ".join(picked),
        "misspelt names": "revenue for " + " ".join(map(misspelt, picked)),
        "words of 50,000 names": "revenue for " + "Ltd Group Inc GmbH " * MOST_WORDS,
        "unknown words": "revenue for " + " ".join(name.split()[0][::-1] for name in picked),
        "shuffled words": " ".join(chance.choices(words, k=MOST_WORDS)),
        **{f'"{phrase}" repeated': f"{phrase} " * MOST_WORDS for phrase in REPEATED},
    }
    return {kind: shortened(text) for kind, text in texts.items()}


def shortened(text):
    words = text.split()[:MOST_WORDS]
    while len(plain_words(text := " ".join(words))) > MOST_WORDS or len(text) > 10 * MOST_WORDS:
        words.pop()
    return text


def milliseconds(vocabulary, texts):
    """The CPU time of each turn of one conversation."""
    calendar, memory = Calendar(vocabulary.registry.calendar.today), Memory()
    for text in texts:
        started = time.process_time()
        memory = Reader(vocabulary, calendar, memory).read(text).memory
        yield (time.process_time() - started) * 1000


def spread(times):
    return f"median {median(times):.1f} ms, 99th percentile {quantiles(times, n=100, method='inclusive')[-1]:.1f} ms"


def speed():
    domain, chance = Domain.load(DOMAINS / "helpdesk.yaml"), random.Random(1)
    names = invented_names(50_000, chance)
    domain.values["customer"] += names
    started = time.process_time()
    vocabulary = domain.vocabulary()
    list(milliseconds(vocabulary, ["revenue for Glbex"]))
    print(f"All times are CPU time.\nindex and first question: {time.process_time() - started:.2f} s")
    everyday = []
    for kind, conversations in everyday_conversations(domain, names, chance).items():
        times = [each for texts in conversations for each in milliseconds(vocabulary, texts)]
        print(f"{kind}: {spread(times)}")
        everyday += times
    print(f"all {len(everyday)} questions: {spread(everyday)} (targets: 3 ms and 50 ms)\n")
    longest = {
        kind: max(milliseconds(vocabulary, [text])) for kind, text in longest_questions(domain, names, chance).items()
    }
    for kind, taken in longest.items():
        print(f"{kind}: {taken:.0f} ms")
    print(f"the worst question of {MOST_WORDS} words: {max(longest.values()):.0f} ms (target: 500 ms)")


if __name__ == "__main__":
    commands = {command.__name__: command for command in (domains, periods, offtopic, questions, speed)}
    if not sys.argv[1:] or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
