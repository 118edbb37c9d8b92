"""What the drills and the load benchmarks share: a running askgrc, and people who use it."""
