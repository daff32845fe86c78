"""Measuring an object's window: flow, superpixels, cues and depth, side by side where threads allow."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.config import FlowSettings, TrackerConfig
from segtrack_ros.core.cues.backdrop import Backdrop
from segtrack_ros.core.cues.cues import Cues
from segtrack_ros.core.cues.keyframe import KeyframeMatch
from segtrack_ros.core.cues.motion import motion_logits
from segtrack_ros.core.cues.previous_frame import PreviousFrame
from segtrack_ros.core.depth import stereo
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.motion.affine import affine_motions, moved_box
from segtrack_ros.core.motion.coarse_shift import align_layers
from segtrack_ros.core.motion.flow import source_map
from segtrack_ros.core.picture import Picture
from segtrack_ros.core.placement.pose import Pose
from segtrack_ros.core.result import Patch
from segtrack_ros.core.segmentation.observation import Network, Observation
from segtrack_ros.core.segmentation.sighting import Sighting
from segtrack_ros.core.segmentation.superpixels import track_superpixels
from segtrack_ros.core.window import Window
from segtrack_ros.core.workers import Workers


@dataclass(frozen=True)
class Observer:
    """It has no state, so all objects share one."""

    workers: Workers
    network: Network | None

    def observe_marked(self, image: Array, pose: Pose, config: TrackerConfig) -> Observation:
        window = Window.around(pose.body, (image.shape[1], image.shape[0]), config.window)
        picture = Picture(image, window, None if config.views.texture else False)
        superpixels = track_superpixels(picture.planes, window, config.superpixels)
        return Observation(picture, superpixels, pose, self.network and self.network(picture.bgr))

    def observe(
        self,
        frame: Frame,
        image: Array,
        pose: Pose,
        previous: Sighting,
        keyframe: Sighting,
        config: TrackerConfig,
        flow_share: float = 0.0,
        others: Sequence[Patch] = (),
    ) -> Observation:
        """`image` is the frame's left one without projected dots. `others` are the other objects in the last frame.

        `flow_share`, from 0 to 1, is how far the pose yields to the motion that the flow measures.
        """
        workers, before = self.workers, previous.seen.observation
        window, expected_range = Window.around(pose.body, frame.size, config.window), pose.range
        matched = None
        if expected_range and stereo.has_depth(frame):
            matched = workers.start("stereo", stereo.disparity_map, frame, window, expected_range.disparity)
        with workers.stage("flow"):
            picture = Picture(image, window, before.picture.is_grey)
            feature_maps = self.network and workers.start("network", self.network, picture.bgr)
            recalled = (
                workers.start("keyframe", _match, picture, pose, keyframe)
                if config.uses("keyframe", "silhouette")
                else None
            )
            source = _flow(picture, pose, previous, config.flow)
            motions = affine_motions(source, previous.seen.logits)
        moved = moved_box(previous.pose.anchor, previous.seen.window, window, motions[1])
        pose = pose.moved_to(pose.anchor.toward(moved, flow_share))
        carried = workers.start("carry", _carry, picture, previous, source, config)
        with workers.stage("superpixels"):
            superpixels = track_superpixels(picture.planes, window, config.superpixels, before.superpixels, source)
        maps, backdrop = {}, None
        with workers.stage("motion"):
            if config.uses("motion"):
                maps["motion"] = motion_logits(picture.grey, before.picture.grey, source, motions)
            if config.uses("backdrop"):
                known = before.cues.backdrop if before.cues else None
                backdrop = Backdrop(picture, before.picture, previous.seen.mask, known, motions[0])
                maps["backdrop"] = backdrop.logits
        (previous_frame, carried_maps), match = carried(), recalled() if recalled else None
        if match:
            maps["keyframe"] = match.logits * np.float32(match.weight(previous_frame.logits))
            maps["silhouette"] = match.outside
        if (taken := _taken(others, window)) is not None:
            maps["others"] = taken
        cues = Cues(maps | carried_maps, previous_frame, backdrop, match)
        disparities = offsets = None
        if matched and expected_range:
            disparities = matched()
            angle = np.sqrt(pose.body.area) / stereo.focal_length(frame)
            offsets = expected_range.offsets(disparities, cues.previous.logits > 0, window, angle)
        return Observation(
            picture, superpixels, pose, feature_maps() if feature_maps else None, cues, disparities, offsets
        )


def _flow(picture: Picture, pose: Pose, previous: Sighting, settings: FlowSettings) -> Array:
    previous_grey = previous.seen.observation.picture.grey
    guess, hint = previous.map_from(picture.window, pose.anchor), None
    if settings.search:
        guess, hint = align_layers(picture.grey, previous_grey, previous.seen.mask, guess)
    return source_map(picture.grey, previous_grey, guess, settings, hint)


def _carry(
    picture: Picture, previous: Sighting, source: Array, config: TrackerConfig
) -> tuple[PreviousFrame, dict[str, Array]]:
    """The carried log-odds are the paper's P_S."""
    carried = PreviousFrame(picture, previous.seen.observation.picture, previous.seen.logits, source)
    maps = {"flow": carried.logits}
    if config.uses("mismatch"):
        maps["mismatch"] = -carried.mismatch * carried.logits
    if config.uses("votes"):
        maps["votes"] = carried.votes()
    return carried, maps


def _taken(others: Sequence[Patch], window: Window) -> Array | None:
    """Minus the other objects' posteriors. None where none of them is in the window."""
    posteriors = [
        Window(window.box.moved(1 - patch.x, 1 - patch.y), *window.size).crop_nearest(np.pad(patch.posterior, 1))
        for patch in others
        if patch.box.intersection(window.box).area
    ]
    return -np.max(posteriors, axis=0) if posteriors else None


def _match(picture: Picture, pose: Pose, keyframe: Sighting) -> KeyframeMatch:
    guess = keyframe.map_from(picture.window, pose.anchor)
    return KeyframeMatch(picture, keyframe.seen.observation.picture, keyframe.seen.logits, guess)
