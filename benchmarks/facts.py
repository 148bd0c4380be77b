"""How long facts take to read and to change among many.

python benchmarks/facts.py [--facts 100000]
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from mempalace.config import Settings
from mempalace.context import Context
from mempalace.ops.registry import operations
from mempalace.store import facts, relevant_facts
from mempalace.store.facts import Fact
from mempalace.store.scope import Scope

FACTS_A_PERSON = 10
RUNS = 200
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def word(number: int) -> str:
    return "".join(
        SYLLABLES[number // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(3)
    ).title()


def person(number: int) -> str:
    """Each surname is one person's, and each first name is shared by many."""
    return f"{word(number % 50)}n {word(number)}"


def fill(ctx: Context, people: int) -> None:
    chance = random.Random(1)
    with ctx.db.transaction():
        for number in range(people):
            name, wing = person(number), f"wing {number % 10}"
            for predicate, value, first, end in [
                ("works_at", f"Firm {number % 500}", "2010", "2020-03"),
                ("works_at", f"Firm {(number + 1) % 500}", "2020-03", None),
                ("member_of", "The Club", "2015-06-01", None),
                *(("knows", person(other), None, None) for other in chance.sample(range(people), 3)),
                *((f"note_{n}", f"item {number} {n}", "2021", None) for n in range(FACTS_A_PERSON - 6)),
            ]:
                facts.save(ctx.db, Fact(name, predicate, value, first, end, wing))


def report(label: str, act: Callable[[int], object], people: int, runs: int = RUNS) -> None:
    times = []
    for number in random.Random(2).sample(range(people), min(runs, people)):
        start = time.perf_counter()
        act(number)
        times.append((time.perf_counter() - start) * 1000)
    print(f"{label:44} {statistics.median(times):8.2f} {sorted(times)[len(times) * 95 // 100]:8.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=100_000)
    people = parser.parse_args().facts // FACTS_A_PERSON
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Context.open(Settings(palace_path=folder), "benchmark")) as ctx,
    ):
        fill(ctx, people)

        def call(tool: str, **arguments: object) -> Any:
            return operations()[tool](ctx, arguments)

        def query(entity: str, **arguments: object) -> None:
            result = call("kg_query", entity=entity, **arguments)
            assert result["count"] or result["candidates"], result

        def supersede(number: int) -> None:
            change = {"old_object": f"Firm {(number + 1) % 500}", "new_object": "Firm 9999"}
            call("kg_supersede", subject=person(number), predicate="works_at", **change)

        def in_search(number: int) -> None:
            assert relevant_facts.in_force(ctx.db, Scope(), f"Where does {word(number)} work these days?")

        print(f"{call('kg_stats')['triples']:,} facts{'median':>40}      p95  (ms)")
        report("kg_query", lambda n: query(person(n)), people)
        report("kg_query, by surname", lambda n: query(word(n)), people)
        report("kg_query, ambiguous", lambda n: query(person(n).split()[0]), people)
        report(
            "kg_query, as_of and wing",
            lambda n: query(person(n), as_of="2019-05-04", wing=f"wing {n % 10}"),
            people,
        )
        report(f"kg_query, a name in {people:,} facts", lambda n: query("The Club"), people, 30)
        report("the facts for a search", in_search, people)
        report("the facts for wake-up", lambda n: relevant_facts.standing(ctx.db, Scope(), 10), people, 30)
        report("kg_add", lambda n: call("kg_add", subject=person(n), predicate="likes", object="tea"), people)
        report("kg_supersede", supersede, people)
        report("kg_timeline", lambda n: call("kg_timeline"), people, 5)
        report("kg_stats", lambda n: call("kg_stats"), people, 3)
        report("kg normalize", lambda n: call("kg_normalize"), people, 1)
        report("audit", lambda n: call("audit"), people, 1)


if __name__ == "__main__":
    main()
