"""Python runs this first in each process that a test starts. askgrc's get the test's own clock."""

import os
import sys
import time

if any(argument.endswith(("config.cli", "askgrc")) for argument in sys.orig_argv):
    sys.modules["pytest"] = None  # time_machine would load it, which is slow.
    import time_machine

    del sys.modules["pytest"]
    time_machine.travel(time.time() + float(os.environ["TEST_CLOCK_SHIFT"])).start()
