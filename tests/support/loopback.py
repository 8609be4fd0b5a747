"""A server of the tests' own, on a loopback port below those that the system hands out."""

import random
import threading
from contextlib import contextmanager, suppress


@contextmanager
def serving(server_type, handler, **attributes):
    for _ in range(100):
        with suppress(OSError):
            server = server_type(("127.0.0.1", random.SystemRandom().randrange(20000, 32000)), handler)
            break
    vars(server).update(attributes, daemon_threads=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield server.server_address[1]
    finally:
        server.shutdown()
        server.server_close()
