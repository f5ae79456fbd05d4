import os

# As in the server, and before numpy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
