"""The numbers that `tuning/fit.py` fits, for the `default` and the `deep` preset."""

import json
from pathlib import Path

Weights = dict[str, float]

# By preset: "fusion" holds settings; "continued", "found" and "overlap" weigh the signs of `presence.evidence`;
# "least" holds the probabilities that `presence.policy` asks for.
FITTED: dict[str, dict[str, Weights]] = {
    preset: json.loads(Path(__file__).with_name(f"{preset}.json").read_bytes()) for preset in ("default", "deep")
}
