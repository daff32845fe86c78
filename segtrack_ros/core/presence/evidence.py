"""Signs of whether a segmentation shows the object. These are measurements only: `policy` decides."""

import math
from typing import NamedTuple

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.cues.previous_frame import gradient_agreement
from segtrack_ros.core.memory.keyframes import Keyframe, descriptor_of
from segtrack_ros.core.memory.memory import Memory
from segtrack_ros.core.placement.pose import Pose
from segtrack_ros.core.segmentation.segmentation import Segmentation
from segtrack_ros.core.segmentation.sighting import Sighting

TEMPLATE_SHIFTS = [(0.0, 0.0), (-0.05, 0.0), (0.05, 0.0), (0.0, -0.05), (0.0, 0.05)]
STEP = 3  # window pixels between those that are looked at

Signs = dict[str, float]  # by name; one that is absent counts as 0


class Candidate(NamedTuple):
    """`visibility` is the mask's area within the anchor, and `strayed` its area outside, both over the usual one."""

    seen: Segmentation
    visibility: float
    strayed: float
    signs: Signs

    @property
    def pose(self) -> Pose:
        return self.seen.observation.pose


def weigh(image: Array, seen: Segmentation, keyframe: Keyframe, memory: Memory) -> Candidate:
    """`keyframe` is the one that the window was matched with."""
    anchor = seen.observation.pose.anchor
    descriptor = descriptor_of(image, anchor)
    visibility = Sighting(seen, seen.observation.pose).fill / memory.fill
    fill = max(seen.area_within(seen.window.box), 1.0) / anchor.area
    strayed = max(fill / memory.fill - visibility, 0.0)
    shifted = [anchor.moved(dx * anchor.w, dy * anchor.h) for dx, dy in TEMPLATE_SHIFTS]
    likeness = memory.segmenter.palette.likeness(seen.observation.picture.lab, seen.logits)
    signs = {
        "filter": min(seen.observation.pose.score, 1.2),
        "template": max(
            float(memory.templates.similarity(image, shifted).max()), float(keyframe.descriptor @ descriptor)
        ),
        "identity": memory.templates.identity(descriptor),
        "keyframe likeness": max(float(each.descriptor @ descriptor) for each in memory.keyframes),
        "mark likeness": max(float(each.descriptor @ descriptor) for each in memory.keyframes if each.is_marked),
        **dict(zip(("colour", "surround", "mark colour", "novelty"), likeness, strict=True)),
        "shrunk": -math.log(min(visibility + 0.05, 1)),
        "swollen": math.log(max(visibility + strayed, 1)),
        "strayed": math.log1p(strayed),
        "larger than the keyframe": max(math.log(fill / keyframe.sighting.fill), 0),
        "smaller than the keyframe": min(max(-math.log(fill / keyframe.sighting.fill), 0), 3),
        "grey": float(seen.observation.picture.is_grey),
    }
    return Candidate(seen, visibility, strayed, signs | _on_the_mask(seen))


def _on_the_mask(seen: Segmentation) -> Signs:
    observation, cues = seen.observation, seen.observation.cues
    assert cues is not None
    rows, columns = np.nonzero(seen.mask[::STEP, ::STEP])
    pixels, count = STEP * (rows * seen.window.width + columns), max(len(rows), 1)

    def mean(values: Array) -> float:
        return float(values.take(pixels).sum()) / count

    lightness, carried = observation.picture.planes[0], cues.previous.logits
    scene, texture = gradient_agreement(lightness, cues.previous.colours[0], seen.logits)
    common, posterior = np.count_nonzero(carried.take(pixels) > 0), mean(seen.posterior)
    was = carried[::STEP, ::STEP] > 0
    doubted = float(seen.posterior[::STEP, ::STEP].sum()) / count - posterior
    signs: Signs = {
        "texture": texture,
        "scene": scene,
        "texture under the scene's": max(scene - texture, 0),
        "changed where it was": float(cues.previous.mismatch[::STEP, ::STEP][was].sum()) / max(int(was.sum()), 1),
        "mismatch": mean(cues.previous.mismatch),
        "continuity": common / (count + np.count_nonzero(was) - common),
        "posterior": posterior,
        "doubted": math.log1p(max(doubted, 0)),
        "small": max(-math.log(count * STEP**2 / 2000), 0),
        **{name: mean(cues.maps[name]) for name in ("backdrop", "motion", "silhouette", "others") if name in cues.maps},
    }
    if match := cues.keyframe:
        signs["keyframe texture"] = gradient_agreement(lightness, match.lightness, seen.logits)[1]
        signs["keyframe mismatch"] = mean(match.mismatch)
        signs["keyframe outline"] = match.relevance(seen.logits)
        signs["keyframe votes"] = mean(match.logits)
        signs["rigid, with another outline"] = max(match.rigidity, 0) ** 2 * (1 - signs["keyframe outline"])
    if (misfit := observation.depth_misfit) is not None:
        signs["at its depth"] = 1 - min(mean(misfit), 3)
    superpixels = observation.superpixels.labels.take(pixels)
    for name, logits in seen.view_logits.items():
        opinion = float(np.tanh(logits[superpixels] / 3).sum()) / count
        signs["network" if name == "network" else "views"] = opinion + signs.get("views", 0) * (name != "network")
    return signs
