"""Online multi-lifespan dictionary learning (Xing, Gao, Li, Hu and Yan, 2013)."""
