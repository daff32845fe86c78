"""Settings of the template model and of the particle filter."""

from dataclasses import dataclass

from segtrack_ros.core.settings import Settings, setting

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
