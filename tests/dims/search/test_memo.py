import numba
import numpy as np

from dims.search.lanes import address_of
from dims.search.memo import UNBOUNDED, copy_entries, digest, new_memo, recall, remember


@numba.njit
def put(memo, key, hashed, lower, upper):
    hashed = hashed or digest(address_of(key), len(key))
    remember(address_of(memo), address_of(key), hashed, lower, upper, 5)


@numba.njit
def get(memo, key, hashed):
    return recall(address_of(memo), address_of(key), hashed or digest(address_of(key), len(key)))


def test_keys_with_one_hash_are_told_apart():
    memo, hashed = new_memo(16, 2), 123 << 52
    put(memo, np.array([1, 2]), hashed, 3, 4)
    assert get(memo, np.array([1, 2]), hashed) == (3, 4)
    assert get(memo, np.array([1, 3]), hashed) == (0, UNBOUNDED)


def test_bounds_are_merged_and_survive_growth():
    memo, larger, key = new_memo(16, 1), new_memo(64, 1), np.array([7])
    put(memo, key, 0, 3, UNBOUNDED)
    put(memo, key, 0, 0, 6)
    copy_entries(memo, larger)
    assert get(larger, key, 0) == (3, 6)


def test_a_full_memo_forgets_but_never_errs():
    memo = new_memo(16, 1)
    for k in range(200):
        put(memo, np.array([k]), 0, k, k)
    recalled = [k for k in range(200) if get(memo, np.array([k]), 0) != (0, UNBOUNDED)]
    assert len(recalled) == 16
    assert all(get(memo, np.array([k]), 0) == (k, k) for k in recalled)
