"""Nothing in a stage or a base is synced to disk, so it can be believed only until the machine restarts."""

import subprocess
import sys
from functools import cache
from pathlib import Path


@cache
def boot_id() -> str:
    if sys.platform == "linux":
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return subprocess.check_output(["/usr/sbin/sysctl", "-n", "kern.bootsessionuuid"], text=True).strip()
