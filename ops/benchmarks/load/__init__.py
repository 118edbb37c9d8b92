"""Latency, load and memory on real processes, each figure beside a baseline from the same run."""
