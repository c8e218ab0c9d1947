import numpy as np

from peakscope.runtime.stages import StageCache, remembering, stage


@stage
def filled(value):
    return np.full(100_000, value)


@stage
def shifted(array, by):
    return array + by


def test_the_oldest_results_make_room():
    cache = StageCache(max_bytes=2_000_000, keep=1)
    with remembering(cache):
        first, *_, before_last, _ = (filled(value) for value in range(10))
        assert cache.n_bytes <= cache.max_bytes
        assert filled(8) is before_last
        assert filled(0) is not first


def test_an_old_result_stays_while_the_newest_holds_it_anyway():
    with remembering(StageCache(max_bytes=0, keep=1)):
        source = filled(1)
        early, late = shifted(source, 1), shifted(source, 2)
        assert shifted(source, 2) is late
        assert filled(1) is source
        assert shifted(source, 1) is not early


def test_forgetting_a_setting_drops_what_was_built_on_it_and_keeps_the_rest():
    cache = StageCache()
    with remembering(cache):
        source = filled(1)
        held = cache.n_bytes
        moved = shifted(source, 0.5)
        shifted(moved, 2)
        cache.forget(0.5)
        assert cache.n_bytes == held
        assert filled(1) is source
        assert shifted(source, 0.5) is not moved
