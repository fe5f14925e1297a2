from benchmarks import growth


def test_a_restart_adds_a_small_record_and_no_idle_traffic():
    early, late = growth.restarts([10, 60])
    assert 0 < (late.store_bytes - early.store_bytes) / 50 < 200
    assert 0 < (late.first_exchange_bytes - early.first_exchange_bytes) / 50 < 200
    assert late.idle_hour_bytes < early.idle_hour_bytes * 1.05
