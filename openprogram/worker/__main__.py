import gc
import os
import sys

# Keep nothing of the terminal that started us: its signals, its folder, a pipe that it waits on.
if sys.platform != "win32" and os.getpgrp() != os.getpid():
    os.setsid()
os.chdir(os.path.abspath(os.sep))
os.closerange(3, 4096)
gc.disable()  # until it has loaded, as imports make no garbage

from openprogram.worker.life import run  # noqa: E402

sys.exit(run(sys.argv[1]))
