"""Runs one task of a frozen plan: `python -m ratemap.pipeline OUTPUT LOG`."""

import signal
import sys

if __name__ == "__main__":
    # Until the job has files to clean up, Ctrl-C ends it at once, with no traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from ratemap.pipeline.job import main

    sys.exit(main(*sys.argv[1:]))
