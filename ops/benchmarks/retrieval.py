"""How well semantic search ranks, through the product's own import, index and search.

    python ops/benchmarks/retrieval.py CORPUS QUERIES.jsonl...

CORPUS is anything that `askgrc import` takes. A query has `query` and `relevant` (requirement numbers);
one with nothing relevant should find nothing. The AI_ASSISTANT_* settings choose the model, and by
default it is the local one.
"""

import argparse
import json
import os
import sys
import time
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command

DEPTH = 10


def first_relevant_ranks(cases: list[dict], show: bool) -> list[tuple[int | None, bool]]:
    """For each query, the rank of its first relevant result, and whether it had any result."""
    from assistant.register.models import Person
    from assistant.tools.catalog import SEMANTIC_TOOL

    reader, _ = Person.objects.get_or_create(username="benchmark", name="Benchmark", role="auditor")
    outcomes = []
    for case in cases:
        numbers = [card.number for card in SEMANTIC_TOOL.run(reader, {"query": case["query"]}, DEPTH).records]
        rank = next((rank for rank, number in enumerate(numbers, 1) if number in case["relevant"]), None)
        outcomes.append((rank, bool(numbers)))
        if show and ((rank or DEPTH) > 5 if case["relevant"] else numbers):
            print(f"  {case['query']} -> {' '.join(numbers[:5]) or 'nothing'}", file=sys.stderr)
    return outcomes


def report(path: Path, show: bool) -> None:
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    ranks = [rank for rank, _ in first_relevant_ranks([case for case in cases if case["relevant"]], show)]
    hits = mean(rank is not None and rank <= 5 for rank in ranks)
    reciprocal = mean(1 / rank if rank else 0 for rank in ranks)
    print(f"{path.name}: {len(ranks)} queries, hit@5 {hits:.2f}, MRR@10 {reciprocal:.2f}")
    if unrelated := first_relevant_ranks([case for case in cases if not case["relevant"]], show):
        empty = sum(not found for _, found in unrelated)
        print(f"{path.name}: {empty} of {len(unrelated)} unrelated queries found nothing")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("queries", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="print each miss")
    parser.add_argument("--home", help="keep the index there, to run again without embedding")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ.update(ASKGRC_HOME=options.home or scratch, DATABASE_URL="", REDIS_URL="")
        os.environ.update(DJANGO_SETTINGS_MODULE="config.settings", AI_ASSISTANT_SEMANTIC_ENABLED="true")
        os.environ.setdefault("AI_ASSISTANT_PROVIDER", "builtin")
        django.setup()
        call_command("import", options.corpus, stdout=sys.stderr)
        started = time.monotonic()
        call_command("rebuild_semantic_index", stdout=sys.stderr)
        print(f"Indexed in {time.monotonic() - started:.0f} s", file=sys.stderr)
        for path in options.queries:
            report(path, options.show)


if __name__ == "__main__":
    main()
