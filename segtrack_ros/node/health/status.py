"""What the node waits for, in words."""

import difflib
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from segtrack_ros.camera.capture import SECOND
from segtrack_ros.node.input.stream import Stream

_SILENCE = 1.5  # seconds without a message, after which a topic has stopped
_SILENCE_BESIDE_LEFT = 0.15


@dataclass(frozen=True)
class InputFacts:
    now: float  # on the clock of the streams' arrivals
    left: Stream
    partner: Stream | None
    alone: bool  # left images go on without waiting for partners
    slop: float
    lateness: float | None  # of pairs that form too late
    clock_missing: bool
    image_topics: Callable[[], list[str]]  # those that somebody publishes


def input_problems(facts: InputFacts) -> list[str]:
    problems = []
    if facts.clock_missing:
        problems.append(
            "Waiting for /clock: use_sim_time is true, but no time has arrived. Play the bag with --clock. "
            "Tracking does not need it"
        )
    if not facts.left.count or facts.now - facts.left.last_arrival > _SILENCE:
        counts = f". {_counts(facts.left, facts.partner)}" if facts.partner else ""
        problems.append(f"Waiting for images: {_silence(facts.left, facts)}{counts}")
    elif facts.partner is not None and facts.alone:
        cause = _why_no_pairs(facts, facts.partner)
        problems.append(f"Tracking with the left camera alone: {cause}. {_counts(facts.left, facts.partner)}")
    return problems


def missing_info(streams: list[Stream]) -> str:
    """Empty if each of these CameraInfo topics has delivered."""
    topics = [
        stream.topic + (f" ({stream.obstacle})" if stream.obstacle else "") for stream in streams if not stream.count
    ]
    return f"No CameraInfo has arrived on {' or '.join(topics)}" if topics else ""


def stamp_offset(left: Stream, partner: Stream) -> float | None:
    """Seconds by which the partner's stamps are typically later than the nearest left ones."""
    if not left.stamps or not partner.stamps:
        return None
    if min(partner.stamps) > max(left.stamps) or max(partner.stamps) < min(left.stamps):
        return (partner.stamps[-1] - left.stamps[-1]) / SECOND
    inside = [stamp for stamp in partner.stamps if min(left.stamps) <= stamp <= max(left.stamps)] or partner.stamps
    return statistics.median_low(min((stamp - other for other in left.stamps), key=abs) for stamp in inside) / SECOND


def _why_no_pairs(facts: InputFacts, partner: Stream) -> str:
    if not partner.count or facts.left.last_arrival - partner.last_arrival > _SILENCE_BESIDE_LEFT:
        return _silence(partner, facts)
    if facts.lateness is not None:
        return f"{partner.topic} comes {facts.lateness:.1f} s after the left image; raise sync_timeout"
    offset = stamp_offset(facts.left, partner) or 0.0
    if abs(offset) < facts.slop:
        return f"few usable images on {partner.topic} have the stamp of a left one"
    return (
        f"the stamps of {partner.topic} are {offset * 1000:+.1f} ms from those of {facts.left.topic}, "
        f"and a pair may differ by {facts.slop * 1000:.1f} ms"
    )


def _silence(stream: Stream, facts: InputFacts) -> str:
    if stream.obstacle:
        return f"nothing can arrive on {stream.topic}, as {stream.obstacle}"
    if stream.count:
        gone = "" if stream.publishers else ", and its publisher is gone"
        return f"nothing has arrived on {stream.topic} for {facts.now - stream.last_arrival:.1f} s{gone}"
    if stream.publishers:
        return f"{stream.topic} has a publisher, but nothing has arrived"
    taken = {facts.left.topic, facts.partner.topic if facts.partner else ""}
    similar = difflib.get_close_matches(stream.topic, set(facts.image_topics()) - taken, n=3, cutoff=0.3)
    return f"nobody publishes {stream.topic}" + (f" (there is {', '.join(similar)})" if similar else "")


def _counts(left: Stream, partner: Stream) -> str:
    return f"Received {left.count} on {left.topic} and {partner.count} on {partner.topic}"
