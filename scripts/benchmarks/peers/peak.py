"""Runs a command, and writes its seconds and its peak of memory as JSON: REPORT COMMAND...

A child's peak starts at its parent's, so this small process stands between it and the benchmark.
"""

import json
import os
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
    report = {
        "seconds": time.perf_counter() - started,
        "cpu": usage.ru_utime + usage.ru_stime,
        "bytes": 1024 * usage.ru_maxrss,
    }
    Path(sys.argv[1]).write_text(json.dumps(report))
    sys.exit(status != 0)
