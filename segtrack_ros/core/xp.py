import os
V = {k[2:]: float(v) for k, v in os.environ.items() if k[:2] == "X_"}
X = V.get
