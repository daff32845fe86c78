import os
def X(name, default):
    return float(os.environ.get("X_" + name, default))
