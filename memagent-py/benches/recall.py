"""The Python side of `cargo bench --bench python`: prints how long each line of input takes to recall."""

import sys
import time

import memagent

with memagent.open(sys.argv[1]) as engine:
    ana = engine.user("ana")
    for line in sys.stdin:
        start = time.perf_counter()
        ana.recall(line.strip())
        print(time.perf_counter() - start, flush=True)
