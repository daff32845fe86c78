"""The track of the `default` and `deep` presets."""

from dataclasses import replace

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.depth.rangefinder import Rangefinder
from segtrack_ros.core.frame import DEFAULT_PERIOD, Frame
from segtrack_ros.core.light.change import change_between, thumbnail
from segtrack_ros.core.light.dots import without_dots
from segtrack_ros.core.memory.memory import Inheritance, Memory
from segtrack_ros.core.placement.correlation.filter import Match
from segtrack_ros.core.placement.correlation.sweep import Sweep
from segtrack_ros.core.placement.extent import Extent
from segtrack_ros.core.placement.pose import Pose
from segtrack_ros.core.presence import policy
from segtrack_ros.core.presence.look_alikes import LookAlikes
from segtrack_ros.core.presence.policy import History, Verdict
from segtrack_ros.core.presence.search import Search
from segtrack_ros.core.result import State
from segtrack_ros.core.segmentation.observer import Observer
from segtrack_ros.core.segmentation.sighting import Sighting
from segtrack_ros.core.tracks.estimate import Company, Estimate, patch_of
from segtrack_ros.core.tracks.examination import Examination
from segtrack_ros.core.tracks.start import Legacy, Start

SURVEY_SCALES = (1.0, 0.75, 1.0, 1.33)
FIRST_SURVEYS, SURVEY_INTERVAL, WATCH_INTERVAL = 2, 8, 4  # frames


class CombinedTrack:
    def __init__(self, id: int, frame: Frame, start: Start, config: TrackerConfig, observer: Observer) -> None:
        self._id, self._observer, self._reports_anchor = id, observer, start.framing is not None
        self._search: Search | None = None
        self._begin(frame, start, config)

    def step(self, frame: Frame, company: Company, config: TrackerConfig) -> None:
        """Place, observe, segment, weigh and judge; then move the extent, locate in 3D and remember."""
        image, elapsed, is_cut = self._advance_to(frame, config)
        extent, search, range = self._extent, self._search, self._rangefinder.range
        examination = Examination(
            frame, image, config, self._observer, self._memory, self._history, self._look_alikes, company.others
        )
        verdict: Verdict | None
        if search is None:
            is_survey_due = self._frames <= FIRST_SURVEYS or self._frames % SURVEY_INTERVAL == 0
            verdict, elsewhere = examination.follow(extent, range, elapsed, is_cut, self._sweep, is_survey_due)
        elif company.may_search:
            verdict, elsewhere = examination.seek(search, extent.anchor), None
        else:
            self._hide(search, elapsed, config)
            return

        if verdict is None or not verdict.is_accepted:
            self._hide(search.after(verdict) if search else Search.begun_by(verdict), elapsed, config)
        elif (mask := examination.new_look(verdict)) is None:
            self._accept(frame, image, verdict, elapsed, config)
        else:
            certainty, framing = self._history.certainty_of(verdict), Box.of_mask(mask)
            self._begin(frame, Start(mask, certainty, framing if self._reports_anchor else None, self.legacy()), config)
            return
        if search or elsewhere is not None or self._frames % WATCH_INTERVAL == 0:
            self._watch(examination, elsewhere if verdict and policy.knows_the_rest(verdict) else None)

    def lose(self) -> None:
        self._search = Search()
        self._rangefinder.forget_velocity()
        self.estimate = Estimate.hidden(self._id, State.LOST, self._reported_extent)

    def legacy(self) -> Legacy:
        return Legacy(
            Inheritance(self._memory.keyframes, self._memory.filter),
            self._look_alikes,
            None if self._search else self._extent.body,
        )

    def _begin(self, frame: Frame, start: Start, config: TrackerConfig) -> None:
        image, body = without_dots(frame.left), Box.of_mask(start.mask)
        assert body is not None
        self._history, self._rangefinder = History(start.certainty, start.certainty), Rangefinder()
        self._extent = Extent(start.framing or body, body, frame.size, self._history.mask_weight)
        pose, rng = Pose(self._extent.anchor, self._extent.body), np.random.default_rng([config.seed, self._id])
        legacy = start.legacy and start.legacy.for_mark(image, start.mask, body)
        self._memory = memory = Memory(
            image, start.mask, pose, config, rng, self._observer, legacy.inheritance if legacy else None
        )
        fix = self._rangefinder.measure(frame, memory.last.seen.window, memory.last.seen.mask, None, 0.0)
        memory.whole = memory.last = Sighting(memory.last.seen, replace(pose, range=self._rangefinder.range))
        self._thumbnail, self._stamp, self._unwatched, self._frames = thumbnail(image), frame.stamp, 0.0, 0
        self._look_alikes, self._sweep = legacy.look_alikes if legacy else LookAlikes(), Sweep(SURVEY_SCALES)
        self._search = None
        self.estimate = Estimate.visible(self._id, patch_of(start.mask), start.certainty, start.framing or body, fix)

    def _advance_to(self, frame: Frame, config: TrackerConfig) -> tuple[Array, float, bool]:
        """Follow the frame's time, size and light. Gives the image to track in, the seconds passed, and any cut."""
        elapsed, self._stamp, before = frame.stamp - self._stamp, frame.stamp, self._extent.image
        if frame.size != before[2:]:
            self._extent.rescale(frame.size)
            self._memory.rescale(before, self._extent.image)
            self._rangefinder.range, self._look_alikes = self._memory.last.pose.range, LookAlikes()
            if self._search:
                self.lose()
        if elapsed < 0:
            self.lose()
        elapsed = elapsed if elapsed > 0 else DEFAULT_PERIOD
        self._frames, self._unwatched = self._frames + 1, self._unwatched + elapsed
        with self._observer.workers.stage("light"):
            image, earlier = without_dots(frame.left), self._thumbnail
            self._thumbnail = thumbnail(image)
            light, is_cut = change_between(earlier, self._thumbnail)
            if light:
                self._memory.follow_light(light, config.learner)
        return image, elapsed, is_cut

    def _accept(self, frame: Frame, image: Array, verdict: Verdict, elapsed: float, config: TrackerConfig) -> None:
        seen, pose = verdict.candidate.seen, verdict.candidate.pose
        extent, memory, rangefinder = self._extent, self._memory, self._rangefinder
        if verdict.is_found:
            extent.jump(pose.anchor, pose.body)
            rangefinder.range, elapsed = pose.range, 0.0
        elif seen.box is not None:
            share = policy.mask_share(verdict.candidate, self._history)
            extent.update(pose.anchor, seen.box, memory.segmenter.shape.box(pose.anchor), share, elapsed)
        with self._observer.workers.stage("report"):
            fix = rangefinder.measure(frame, seen.window, seen.mask, seen.observation.disparities, elapsed)
            self.estimate = Estimate.visible(self._id, seen.patch(), verdict.confidence, self._reported_extent, fix)
        sighting = Sighting(seen, Pose(extent.anchor, extent.body, rangefinder.range))
        memory.remember(image, sighting, policy.trusted(verdict, self._history), elapsed, config.learner.interval)
        self._history, self._search = self._history.after(verdict), None

    def _hide(self, search: Search, elapsed: float, config: TrackerConfig) -> None:
        search.seconds += elapsed
        if search.is_nearby:
            self._extent.coast(elapsed)
            search.has_left = self._extent.has_left
            search.is_nearby = not search.has_left and search.seconds <= config.recovery.patience
        if not search.is_nearby:
            self._rangefinder.forget_velocity()
        self._search, state = search, State.OCCLUDED if search.is_nearby else State.LOST
        extent = self._reported_extent
        if search.is_nearby and (glimpse := next(filter(None, search.glimpses), None)):
            extent = extent.mapped(self._extent.anchor, glimpse)
        self.estimate = Estimate.hidden(self._id, state, extent)

    def _watch(self, examination: Examination, elsewhere: list[Match] | None) -> None:
        """Follow the look-alikes, and add what a survey found `elsewhere`."""
        look_alikes, own = self._look_alikes, self._extent.anchor
        with self._observer.workers.stage("look-alikes"):
            if look_alikes.known:
                in_view = None if self._search else own
                look_alikes = look_alikes.followed(
                    examination.image, self._memory, examination.colours, in_view, self._unwatched
                )
            if elsewhere is not None:
                look_alikes = look_alikes.joined_by(elsewhere, examination.colours, own)
        self._look_alikes, self._unwatched = look_alikes, 0.0

    @property
    def _reported_extent(self) -> Box:
        return self._extent.anchor if self._reports_anchor else self._extent.body
