"""A stand-in for the part of `message_filters` that the node uses. For development only; never installed.

It has upstream's weaknesses on purpose, so that tests meet them: a full queue evicts its smallest stamp and is
never cleared, a slop of 0 matches nothing, the nearest stamp that has arrived wins, and an exception in the
callback leaves the lock held.
"""

import threading


class SimpleFilter:
    def __init__(self):
        self._listeners = []

    def registerCallback(self, callback, *extra):
        self._listeners.append((callback, extra))
        return len(self._listeners) - 1

    def signalMessage(self, *messages):
        for callback, extra in self._listeners:
            callback(*messages, *extra)


class ApproximateTimeSynchronizer(SimpleFilter):
    """Pairs the messages of two filters whose stamps are less than `slop` seconds apart."""

    def __init__(self, filters, queue_size, slop, /):
        super().__init__()
        first, second = filters
        self._queue_size = queue_size
        self._slop_ns = int(slop * 1e9)
        self.lock = threading.Lock()
        self.queues = [{}, {}]
        first.registerCallback(self._receive, 0)
        second.registerCallback(self._receive, 1)

    def _receive(self, message, side):
        self.lock.acquire()  # Not `with`: see above.
        self._match(message, side)
        self.lock.release()

    def _match(self, message, side):
        own, other = self.queues[side], self.queues[1 - side]
        stamp = message.header.stamp.sec * 10**9 + message.header.stamp.nanosec
        own[stamp] = message
        if len(own) > self._queue_size:
            del own[min(own)]
        if stamp not in own or not other:
            return
        partner = min(other, key=lambda candidate: abs(candidate - stamp))
        if abs(partner - stamp) < self._slop_ns:
            self.signalMessage(*((message, other[partner]) if side == 0 else (other[partner], message)))
            del own[stamp], other[partner]
