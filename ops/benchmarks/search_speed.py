"""The cost of a search by meaning, the topic's embedding aside, and of one by words, against baselines.

    python ops/benchmarks/search_speed.py

The register is synthetic, with vectors of 1,024 dimensions and 80 distinct words a requirement. The
asker is limited to a scope, which holds half of them. It exits with 1 if a target is missed.
"""

import argparse
import json
import math
import os
import sqlite3
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import django
import numpy as np
from django.core.management import call_command

DIMENSIONS = 1024
TOPICS = 200
QUERY = "word3 word40 word700 word9000"
RARE_WORD = "word19000"
random = np.random.default_rng(0)
topics = random.standard_normal((TOPICS, DIMENSIONS), np.float32)


def vectors_near_topics(count: int) -> np.ndarray:
    vectors = topics[random.integers(TOPICS, size=count)] + random.standard_normal(
        (count, DIMENSIONS), np.float32
    )
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def grow_register(size: int) -> None:
    from assistant.register.models import Record, Revision
    from assistant.search import texts, vectors
    from assistant.search.embedders import current_embedder
    from assistant.search.models import Embedding, Space

    probes = vectors.pack(vectors.unit(random.standard_normal((len(texts.PROBES), DIMENSIONS))))
    space, _ = Space.objects.get_or_create(
        fingerprint=current_embedder().fingerprint, defaults={"probes": probes}
    )
    scopes = [Record.objects.get_or_create(list="scopes", reference=name)[0] for name in ("in", "out")]
    frequencies = 1 / np.arange(1, 20_001)
    hashes = np.concatenate([texts.word_hashes(f"word{rank}") for rank in range(len(frequencies))])
    for start in range(Embedding.objects.count(), size, 1000):
        ranks = random.choice(len(frequencies), (1000, 110), p=frequencies / frequencies.sum())
        requirements = Record.objects.bulk_create(
            Record(
                list="requirements",
                reference=f"REQ-{n}",
                title=f"Requirement {n}",
                cells={"title": f"Requirement {n}", "description": "Text. " * 50},
                search_text=" ".join(["", *(f"word{rank}" for rank in ranks[n - start]), ""]),
                values={"status": "compliant" if n % 3 else "non_compliant"},
                scope=scopes[start // 1000 % 2],
            )
            for n in range(start, start + 1000)
        )
        Embedding.objects.bulk_create(
            Embedding(
                space=space,
                record=requirement,
                is_enhancement=False,
                vector=vectors.pack(vector),
                words=np.unique(its_words).tobytes(),
            )
            for requirement, vector, its_words in zip(
                requirements, vectors_near_topics(1000), hashes[ranks], strict=True
            )
        )
    Revision.advance()


def seconds(*actions: Callable[[], object], runs: int) -> list[float]:
    """The best time of each, since other programs only ever add to it. They take turns."""
    timings = [[] for _ in actions]
    for _ in range(runs):
        for action, its_timings in zip(actions, timings, strict=True):
            started = time.perf_counter()
            action()
            its_timings.append(time.perf_counter() - started)
    return [min(each) for each in timings]


def json_baseline(size: int, query: list[float], folder: str) -> Callable[[], object]:
    """A JSON list a row, read for each search and ranked by a cosine in Python."""
    database = sqlite3.connect(Path(folder, "json.sqlite3"))
    database.execute("CREATE TABLE vectors (vector TEXT)")
    database.executemany(
        "INSERT INTO vectors VALUES (?)", ([json.dumps(v.tolist())] for v in vectors_near_topics(size))
    )

    def cosine(a: list[float], b: list[float]) -> float:
        dot = sum(x * y for x, y in zip(a, b, strict=True))
        return dot / (math.sqrt(sum(x * x for x in a)) * math.sqrt(sum(y * y for y in b)))

    def search() -> object:
        rows = database.execute("SELECT rowid, vector FROM vectors")
        return sorted(((cosine(query, json.loads(vector)), row) for row, vector in rows), reverse=True)[:5]

    return search


def measure(folder: str, small: int, large: int) -> bool:
    from assistant.register.access import visible
    from assistant.register.catalog import BUILT_IN
    from assistant.register.models import Person, Record
    from assistant.search.embedders import LocalEmbedder
    from assistant.tools.catalog import REGISTER_TOOLS, SEMANTIC_TOOL

    query = vectors_near_topics(1)[0]
    grow_register(small)
    Person.objects.create(username="asker", name="Asker", role="auditor").scopes.add(
        Record.objects.get(list="scopes", reference="in")
    )
    asker = Person.objects.get()

    def tool() -> None:
        assert len(SEMANTIC_TOOL.run(asker, {"query": QUERY, "status": "compliant"}, 5).records) == 5

    def by_words() -> None:
        assert REGISTER_TOOLS["list_requirements"].run(asker, {"search": RARE_WORD}, 5).total

    def by_a_scan() -> None:
        """As a search with no index does: it counts, and then reads a page."""
        found = visible(asker, BUILT_IN["requirements"]).filter(search_text__contains=RARE_WORD)
        assert found.count() >= len(found[:5]) > 0

    with patch.object(LocalEmbedder, "embed_query", lambda *_: query):
        tool()
        [ours], [slow] = (
            seconds(tool, runs=101),
            seconds(json_baseline(small, query.tolist(), folder), runs=3),
        )
        print(f"{small:,} requirements: tool {ours * 1000:.1f} ms, JSON and Python {slow * 1000:.0f} ms")
        print(f"  {slow / ours:.0f} times faster (target: 200)")

        grow_register(large)
        tracemalloc.start()
        tool()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        bare = vectors_near_topics(large)
        at_large, product = seconds(tool, lambda: bare @ query, runs=101)
    print(f"{large:,} requirements: tool {at_large * 1000:.1f} ms, bare product {product * 1000:.1f} ms")
    print(f"  {at_large / product:.2f} times as long (target: 2.5)")
    print(f"  {peak >> 20} MB at the peak of loading and searching, for a matrix of {bare.nbytes >> 20} MB")
    print(f"  {peak / bare.nbytes:.2f} times its size (target: 1.5)")
    indexed, scanned = seconds(by_words, by_a_scan, runs=11)
    print(f"By words: tool {indexed * 1000:.1f} ms, scan {scanned * 1000:.0f} ms")
    print(f"  {scanned / indexed:.0f} times faster (target: 10)")
    is_fast = slow / ours >= 200 and at_large / product <= 2.5 and scanned / indexed >= 10
    return is_fast and peak / bare.nbytes < 1.5


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--small", type=int, default=10_000)
    parser.add_argument("--large", type=int, default=100_000)
    options = parser.parse_args()
    with TemporaryDirectory() as home:
        os.environ.update(
            ASKGRC_HOME=home, DATABASE_URL="", REDIS_URL="", DJANGO_SETTINGS_MODULE="config.settings"
        )
        os.environ.update(AI_ASSISTANT_EMBED_PROVIDER="local", AI_ASSISTANT_SEMANTIC_ENABLED="true")
        django.setup()
        call_command("migrate", verbosity=0)
        return 0 if measure(home, options.small, options.large) else 1


if __name__ == "__main__":
    sys.exit(main())
