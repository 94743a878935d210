"""`python process_timer.py REPORT COMMAND...` runs COMMAND and writes its wall seconds, CPU seconds and peak MB.

It is a separate, small process because a child inherits its parent's peak resident set size.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

start_time = time.perf_counter()
subprocess.run(sys.argv[2:], check=True)
seconds, usage = time.perf_counter() - start_time, resource.getrusage(resource.RUSAGE_CHILDREN)
Path(sys.argv[1]).write_text(json.dumps([seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024]))
