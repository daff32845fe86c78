"""The tracker's configuration: the source of the defaults, ROS parameters, YAML keys and reference page."""

from dataclasses import dataclass, field
from typing import Any

from segtrack_ros.core.errors import InputError
from segtrack_ros.core.fitted import FITTED
from segtrack_ros.core.settings import Settings, setting


@dataclass(frozen=True)
class WindowSettings(Settings):
    side: int = setting(
        272,
        "The object and its surround are resampled to the area of a square with this side. Higher is finer and slower.",
        64,
        1024,
    )
    margin: float = setting(
        0.36,
        "Surround on each side of the object, as a share of its size. Higher bears faster changes, in less detail.",
        0.05,
        4.0,
    )
    zoom: float = setting(1.2, "Most magnification of a small object's window.", 0.25, 8.0)
    sharing: float = setting(
        0.7,
        "How much windows shrink with several objects in view: 0 not at all, 1 until they share one window's area.",
        0.0,
        1.0,
    )
    with_depth: float = setting(
        0.55, "Share of its area that a window keeps where there is depth. Higher is finer and slower.", 0.1, 1.0
    )
    whole_image: bool = setting(False, "Segment the whole image instead of a window.")


@dataclass(frozen=True)
class FlowSettings(Settings):
    method: str = setting("dis", "Dense inverse search, or the paper's far slower TV-L1.", choices=("dis", "tvl1"))
    search: bool = setting(True, "First search for large shifts of the object and of the background.")
    level: int = setting(1, "Times that the window is halved for the flow. Higher is coarser and faster.", 0, 2)
    patch: int = setting(8, "Side of a flow patch, at that level.", 4, 12)
    stride: int = setting(4, "Step between flow patches. Lower is finer and slower.", 1, 4)
    descent: int = setting(7, "Gradient steps for each flow patch.", 1, 100)
    refinements: int = setting(0, "Variational refinements of the flow. Higher is smoother and slower.", 0, 20)


@dataclass(frozen=True)
class SuperpixelSettings(Settings):
    spacing: int = setting(7, "Grid interval g, in window pixels.", 3, 64)
    compactness: float = setting(12.0, "Weight w_S of position against colour. Higher is more regular.", 1.0, 200.0)
    iterations: int = setting(1, "SLIC iterations a frame, from the tracked seeds.", 1, 20)


@dataclass(frozen=True)
class LearnerSettings(Settings):
    regularisation: float = setting(
        3e-4, "Lambda of the import vector machines. Higher gives smoother, less certain models.", 1e-5, 1.0
    )
    import_vectors: int = setting(48, "Most import vectors of a view.", 2, 512)
    candidates: int = setting(16, "Candidates for import vectors in each update.", 1, 512)
    additions: int = setting(6, "Most import vectors added in one step.", 1, 64)
    samples: int = setting(160, "New training vectors a frame.", 8, 4096)
    confidence: float = setting(0.8, "Least posterior of a superpixel that becomes training data.", 0.5, 0.9999)
    forget: str = setting(
        "random", "Which training vectors go: by chance, or by Cook's distance.", choices=("random", "cook")
    )
    interval: int = setting(
        2, "At 30 Hz the models learn from one frame in this many, and half as often with three objects or more.", 1, 64
    )
    incremental: bool = setting(True, "Update the models on each frame.")


def _view(weight: float, features: str) -> float:
    return setting(weight, f"Weight of the classifier that sees {features}; 0 leaves it out.", 0.0, 10.0, fixed=True)


@dataclass(frozen=True)
class ViewWeights(Settings):
    """One entry for each module in `segmentation/views`."""

    colour: float = _view(0.45, "RGB, HSV and Lab")
    texture: float = _view(0.7, "lightness and texture, which takes the colour view's place in grey images")
    layout: float = _view(0.35, "colour and place within the object")
    depth: float = _view(0.5, "disparity")
    network: float = _view(0.0, "a pretrained network's features")
    flow: float = _view(0.0, "mean optical flow")
    position: float = _view(0.0, "position")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not any(vars(self).values()):
            raise InputError("at least one view must have a weight above 0")


def _before_the_cut(name: str) -> float:
    return setting(0.0, f"Like pixels.{name}, but for whole superpixels, before the graph cut.", 0.0, 10.0)


@dataclass(frozen=True)
class PriorSettings(Settings):
    flow: float = setting(0.15, "Weight w of P_S, the last frame's result carried by the flow.", 0.0, 10.0)
    mismatch: float = _before_the_cut("mismatch")
    votes: float = _before_the_cut("votes")
    motion: float = _before_the_cut("motion")
    backdrop: float = _before_the_cut("backdrop")
    keyframe: float = _before_the_cut("keyframe")
    distance: float = setting(0.4, "Penalty for distance from the carried mask: the soft part of P_B.", 0.0, 100.0)
    outside: float = setting(0.9, "Penalty for lying outside the expected box.", 0.0, 100.0)
    box: float = setting(10.0, "P_B is zero this far outside the expected box, in its mean sides.", 0.0, 100.0)
    shape: float = setting(0.22, "Weight of the object's usual shape.", 0.0, 10.0)
    depth: float = setting(1.0, "Penalty for not being at the object's depth.", 0.0, 10.0)
    bias: float = setting(-0.15, "Added to every superpixel's log-odds. Higher gives larger masks.", -10.0, 10.0)


@dataclass(frozen=True)
class CrfSettings(Settings):
    spatial: float = setting(0.3, "Weight of the border term. Higher gives smoother masks.", 0.0, 100.0)
    temporal: float = setting(0.1, "Weight of the temporal term. Higher keeps labels longer.", 0.0, 100.0)
    contrast: float = setting(0.5, "Relative colour difference that halves a border's cost; 0 for none.", 0.0, 100.0)


def _fitted(name: str, description: str) -> float:
    return setting(FITTED["default"]["fusion"][f"pixels.{name}"], description, -10.0, 10.0)


@dataclass(frozen=True)
class PixelSettings(Settings):
    refine: bool = setting(True, "Decide each pixel, instead of each superpixel.")
    superpixel: float = _fitted("superpixel", "Weight of the pixel's superpixel, as the graph cut labelled it.")
    flow: float = _fitted("flow", "Weight of the pixel's result in the last frame.")
    mismatch: float = setting(0.0, "How much of that is lost where the flow joins unlike colours.", -10.0, 10.0)
    votes: float = _fitted("votes", "Weight of the labels of like colours nearby in the last frame.")
    depth: float = _fitted("depth", "Penalty for a pixel that is not at the object's depth.")
    motion: float = _fitted("motion", "Weight of moving with the object and not with the background.")
    backdrop: float = _fitted("backdrop", "Weight of differing from the background that was seen there.")
    keyframe: float = _fitted("keyframe", "Weight of the labels that a match with a keyframe gives.")
    silhouette: float = _fitted("silhouette", "Penalty for lying outside a rigid object's known outline.")
    palette: float = _fitted("palette", "Weight of the pixel's own colour.")
    novelty: float = _fitted("novelty", "Penalty for a colour that the object did not have when it was marked.")
    others: float = setting(1.0, "Penalty for a pixel that belonged to another tracked object.", -10.0, 10.0)
    bias: float = _fitted("bias", "Added to every pixel's log-odds. Higher gives larger masks.")
    own: float = setting(0.6, "Weight of the pixel's own evidence when it is smoothed.", -10.0, 10.0)
    neighbours: float = setting(0.6, "Weight of its neighbours of like colour. Higher is smoother.", -10.0, 10.0)


@dataclass(frozen=True)
class RecoverySettings(Settings):
    patience: float = setting(1.5, "Seconds that an object stays occluded before it is lost.", 0.0, 600.0)
    certainty: float = setting(
        0.92, "How probable it must be that a find is the object, to take it up again. Higher is warier.", 0.01, 0.9999
    )


@dataclass(frozen=True)
class CorrelationSettings(Settings):
    learning_rate: float = setting(
        0.03,
        "Weight of each learned frame in the filter. Higher adapts sooner and drifts sooner.",
        0.0,
        1.0,
        fixed=True,
    )
    colour_learning_rate: float = setting(0.08, "The same for the colour histograms.", 0.0, 1.0, fixed=True)
    size_learning_rate: float = setting(
        0.05, "The same for the filters that measure scale and aspect ratio.", 0.0, 1.0, fixed=True
    )
    aspect_gain: float = setting(
        0.3, "Share of a measured change of aspect ratio that is applied. 0 keeps the ratio.", 0.0, 1.0, fixed=True
    )


LIFESPANS = ("short", "middle", "long")


@dataclass(frozen=True)
class DictionarySettings(Settings):
    lifespans: tuple[str, ...] = setting(
        LIFESPANS, "The dictionaries to learn. With none, the templates are fixed.", choices=LIFESPANS, fixed=True
    )
    atoms: int = setting(8, "Templates in each dictionary. More hold more poses.", 1, 64, fixed=True)
    samples: int = setting(4, "Patches learned from each frame.", 1, 64, fixed=True)
    sparsity: float = setting(0.05, "Weight of the L1 term. Higher uses fewer templates.", 0.0, 0.5, fixed=True)
    particles: int = setting(400, "Particles weighed in each frame (dictionary preset).", 20, 10000, fixed=True)
    generative: float = setting(
        20.0, "Weight of the reconstruction error in the likelihood (dictionary preset).", 0.0, 1000.0, fixed=True
    )
    discriminative: float = setting(
        30.0, "Weight of the classifier's score in the likelihood (dictionary preset).", 0.0, 1000.0, fixed=True
    )
    motion: float = setting(
        0.2, "Deviation of the object's step in 1/30 s, in object sizes (dictionary preset).", 0.01, 2.0, fixed=True
    )


@dataclass(frozen=True)
class TrackerConfig(Settings):
    """All settings of a tracker. Start from `TrackerConfig.preset(name)` and change with `updated`."""

    method: str = setting(
        "combined",
        "The whole tracker, or one paper's method alone.",
        choices=("combined", "segmentation", "dictionary"),
        fixed=True,
    )
    seed: int = setting(0, "Seed of all random choices.", 0, 2**31 - 1, fixed=True)
    threads: int = setting(2, "Threads that the tracker and its libraries may use.", 1, 64, fixed=True)
    window: WindowSettings = field(default_factory=WindowSettings)
    flow: FlowSettings = field(default_factory=FlowSettings)
    superpixels: SuperpixelSettings = field(default_factory=SuperpixelSettings)
    learner: LearnerSettings = field(default_factory=LearnerSettings)
    views: ViewWeights = field(default_factory=ViewWeights)
    prior: PriorSettings = field(default_factory=PriorSettings)
    crf: CrfSettings = field(default_factory=CrfSettings)
    pixels: PixelSettings = field(default_factory=PixelSettings)
    recovery: RecoverySettings = field(default_factory=RecoverySettings)
    correlation: CorrelationSettings = field(default_factory=CorrelationSettings)
    dictionary: DictionarySettings = field(default_factory=DictionarySettings)

    @classmethod
    def preset(cls, name: str) -> "TrackerConfig":
        if name not in PRESETS:
            raise InputError(f"unknown preset {name!r}; choose from {', '.join(PRESETS)}")
        return cls().updated(PRESETS[name])

    @property
    def needs_network(self) -> bool:
        return self.views.network > 0 and self.method != "dictionary"

    def uses(self, *cues: str) -> bool:
        """Whether any of these cues has a weight."""
        return any(getattr(self.prior, cue, 0) or (self.pixels.refine and getattr(self.pixels, cue)) for cue in cues)


_ADDED_PRIORS = ("distance", "outside", "shape", "depth")
_PAPER = {
    "method": "segmentation",
    "window.whole_image": True,
    "window.side": 352,
    "window.sharing": 0.0,
    "window.with_depth": 1.0,
    "flow.method": "tvl1",
    "flow.search": False,
    "superpixels.spacing": 11,
    "superpixels.iterations": 3,
    "learner.candidates": 150,
    "learner.forget": "cook",
    "views.colour": 1.0,
    "views.texture": 0.0,
    "views.depth": 1.0,
    "views.flow": 0.3,
    "views.position": 0.3,
    "views.layout": 0.0,
    **{f"prior.{name}": 0.0 for name in _ADDED_PRIORS},
    "prior.bias": -1.3,  # the models learn from equal classes, but most of the image is background
    "prior.flow": 0.2,
    "prior.box": 0.2,
    "crf.contrast": 0.0,
    "crf.temporal": 0.5,
    "pixels.refine": False,
}
_DEEP = {
    "views.network": 1.2,
    "views.colour": 0.3,
    "views.texture": 0.4,
    "views.layout": 0.0,
    "window.side": 336,
    "superpixels.spacing": 6,
    "learner.import_vectors": 96,
    "learner.samples": 320,
    "prior.distance": 0.0,
    "prior.outside": 1.0,
    "prior.shape": 0.15,
    "prior.bias": -0.4,
    **FITTED["deep"]["fusion"],
}
PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "deep": _DEEP,
    "paper": _PAPER,
    "dictionary": {"method": "dictionary"},
}
