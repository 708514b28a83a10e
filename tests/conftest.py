import os

# As in the command. Threads that spin while they wait make small fits several times slower on a busy machine.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
