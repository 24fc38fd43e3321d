import os

# Before NumPy loads: tests run side by side, one core each.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["STOPSUM_OFFLINE"] = "1"

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
pytest.register_assert_rewrite("support")


@pytest.fixture
def rng():
    return np.random.default_rng(1)
