"""Burns CPU in two threads."""

import threading
import time


def spin(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


helper = threading.Thread(target=spin, args=[0.3], name="second")
helper.start()
spin(0.3)
