import gc
import os
import signal
import threading
import time
import weakref

import numpy as np
import pytest

import halox


def ring(comm):
    field = halox.Grid(comm, 2 * comm.size, periodic=True).field(halo=1)
    return field, np.array([0.0, 1, 2, 0])


def test_an_array_outlives_all_that_made_it(comm):
    field = halox.Grid(halox.Context(comm), 1 << 18, periodic=True).field(halo=1)
    view, level = field.zeros()[5:], halox.Publisher(field).read()
    del field
    gc.collect()
    view += 1
    assert view.sum() == len(view) and level.sum() == 0


def test_a_request_holds_its_arrays_and_its_object(comm):
    field, u = ring(comm)
    request, alive = field.begin(u), weakref.ref(u)
    del field, u
    gc.collect()
    request.wait()
    assert alive().tolist() == [2, 1, 2, 1]
    del request
    assert alive() is None


def test_one_rank_alone_drops_its_objects(comm):
    field, u = ring(comm)
    request = field.begin(u)
    if comm.rank == 0:
        del field, request
        gc.collect()
    else:
        request.wait()
        assert u.tolist() == [2, 1, 2, 1]
    comm.Barrier()


def test_an_exception_in_a_with_block_gives_the_exchange_up(comm):
    field, u = ring(comm)
    with pytest.raises(KeyError), field.begin(u.copy()):
        raise KeyError
    field.exchange(u)
    assert u.tolist() == [2, 1, 2, 1]


def test_a_time_out_names_the_object_and_the_wait_can_be_repeated(several):
    field, u = ring(halox.Context(several, timeout=1))
    field.grid.name = "océan"
    if several.rank == 0:
        request = field.begin(u)
        with pytest.raises(TimeoutError, match="océan.*rank 1"):
            request.wait()
    several.Barrier()
    (request if several.rank == 0 else field.begin(u)).wait()
    assert u.tolist() == [2, 1, 2, 1]


def test_ctrl_c_ends_a_wait_in_which_another_thread_collects_garbage(several):
    field, u = ring(several)
    garbage = [ring(several)]

    def meddle():
        time.sleep(0.1)
        garbage.clear()
        os.kill(os.getpid(), signal.SIGINT)

    if several.rank == 0:
        # A launcher may start its ranks with the signal ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        request = field.begin(u)
        with pytest.raises(KeyboardInterrupt):
            threading.Thread(target=meddle).start()
            request.wait()
        assert not garbage
    several.Barrier()
    (request if several.rank == 0 else field.begin(u)).wait()
    assert u.tolist() == [2, 1, 2, 1]


def test_threads_take_turns_at_one_context():
    context, results = halox.Context(None), []

    def work():
        for _ in range(300):
            field, u = ring(context)
            field.exchange(u)
            results.append(u.tolist())

    threads = [threading.Thread(target=work) for _ in range(3)]
    for action in "start", "join":
        for thread in threads:
            getattr(thread, action)()
    assert results == [[2, 1, 2, 1]] * 900
