import array

import numpy as np
import pytest

import halox


class Tensor:
    """An array of another library, which offers only DLPack."""

    def __init__(self, data, is_old=False):
        self.data, self.is_old, self.__dlpack_device__ = data, is_old, data.__dlpack_device__

    def __dlpack__(self, stream=None, **newer):
        if self.is_old and newer:
            raise TypeError("unexpected keyword")
        return self.data.__dlpack__(stream=stream, **newer)


def read_only(data):
    data.flags.writeable = False
    return data


@pytest.fixture
def field(comm):
    return halox.Grid(comm, (2 * comm.size, 3), periodic=True, tiles=(comm.size, 1)).field(halo=1)


@pytest.mark.parametrize(
    "bad, text",
    [
        (np.zeros((4, 5), "f4"), "holds float32, expected float64"),
        (np.zeros((4, 5), "i8"), "expected float64"),
        (np.zeros((5, 4)), r"shape \(5, 4\), expected \(4, 5\)"),
        (np.zeros((4, 5), order="F"), "not contiguous in C order"),
        (np.zeros((4, 10))[:, ::2], "never copies"),
        (np.zeros((4, 5))[::-1], "never copies"),
        (np.zeros((4, 5), ">f8"), "byte order"),
        (np.zeros((4, 5), object), "Python objects"),
        (np.zeros(161, "u1")[1:].view("f8").reshape(4, 5), "not aligned"),
        (read_only(np.zeros((4, 5))), "read-only"),
        (Tensor(read_only(np.zeros((4, 5)))), "read-only"),
        (Tensor(np.zeros((5, 4)).T), "not contiguous"),
        ([[0.0] * 5] * 4, "got list"),
        (None, "got NoneType"),
    ],
)
def test_a_bad_array_is_refused_and_the_field_works_on(field, bad, text):
    good = np.zeros((4, 5))
    good[field.own] = 1
    with pytest.raises(halox.ArgumentError, match=text):
        field.exchange(good, bad)
    assert good.sum() == 6
    field.exchange(good)
    assert good.sum() == 20


def test_other_libraries_arrays_are_not_copied(field):
    data = [
        np.zeros((4, 5)),
        np.zeros((4, 5)),
        np.frombuffer(plain := array.array("d", [0] * 20)).reshape(4, 5),
    ]
    for one in data:
        one[field.own] = 1
    field.exchange(
        Tensor(data[0]), Tensor(data[1], is_old=True), memoryview(plain).cast("B").cast("d", (4, 5))
    )
    assert [one.sum() for one in data] == [20] * 3


@pytest.mark.parametrize(
    "make, text",
    [
        (lambda comm, bad: halox.Grid(comm, (8, -1 if bad else 8)), "the shape is -1"),
        (lambda comm, bad: halox.Grid(comm, (8, 2.5 if bad else 8)), "expected a whole number"),
        (lambda comm, bad: halox.Grid(comm, (8, 8), periodic=[True] * (2 + bad)), "3 entries, expected 2"),
        (lambda comm, bad: halox.Grid(comm, 8).field("no type" if bad else "f8"), "no type"),
        (
            lambda comm, bad: halox.Grid(comm, 8).field(walls="mirror" if bad else "even"),
            "expected a value or",
        ),
        (lambda comm, bad: halox.Grid(comm, 8).field(int, walls=0.5 if bad else 0), "no value of int64"),
        (lambda comm, bad: halox.Grid(comm, 8).field(halo=-bad), "the halo is -1"),
        (lambda comm, bad: halox.Grid(comm, 8).field().gather(np.zeros(8 // comm.size + bad)), "shape"),
        (
            lambda comm, bad: halox.Halo(comm, owned=[comm.rank], required=[0.5 if bad else 0]),
            "whole numbers",
        ),
        (lambda comm, bad: halox.Halo(comm, owned=[comm.rank], required=[99 * bad]), "99"),
        (lambda comm, bad: halox.migrate(comm, [bad << 32], np.zeros(1)), "4294967296"),
        (lambda comm, bad: halox.migrate(comm, [0], np.zeros(1 + bad)), "expected 1 rows"),
        (
            lambda comm, bad: halox.Particles(halox.Grid(comm, 8), [(0, 1)]).migrate(
                np.full((1, 1), np.nan if bad else 0.5)
            ),
            "particle 0 is at nan",
        ),
    ],
)
def test_one_rank_s_mistake_is_raised_on_all(comm, make, text):
    with pytest.raises(halox.ArgumentError, match=text):
        make(comm, int(comm.rank == comm.size - 1))
    make(comm, 0)


def test_ranks_that_disagree_are_told(several):
    with pytest.raises(halox.MismatchError):
        halox.Grid(several, 8 + several.rank)
    with pytest.raises(halox.MismatchError):
        halox.Context(several).all_reduce(np.zeros(1 + several.rank))
    field = halox.Grid(several, 2 * several.size, periodic=True).field(halo=1)
    with pytest.raises(halox.MismatchError, match="the calls differ"):
        field.exchange(*np.zeros((1 + several.rank % 2, 4)))


def test_objects_of_different_contexts_do_not_mix():
    with pytest.raises(halox.ArgumentError, match="different contexts"):
        halox.Transfer(halox.Grid(None, 4).field(), halox.Grid(None, 4).field())


def test_a_communicator_in_place_of_an_object_is_refused(comm):
    for make in halox.Publisher, halox.Transfer, halox.Particles, halox.Halo.from_columns:
        with pytest.raises(halox.ArgumentError, match="but got Intracomm"):
            make(comm, 1)


def test_every_error_is_one_of_halox():
    errors = [getattr(halox, name) for name in halox.__all__ if name.endswith("Error")]
    assert len(errors) == 10 and all(issubclass(error, halox.Error) for error in errors)
