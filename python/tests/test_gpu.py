"""Arrays on the mock driver's GPU, which the test's launcher puts first on the library path."""

import ctypes
import os

import numpy as np
import pytest

import halox

pytestmark = pytest.mark.skipif("TEST_MOCK_GPU" not in os.environ, reason="it needs the mock driver")


class OnGpu:
    """Its capsule is that of a host array of its shape, with the address and the device changed."""

    def __init__(self, driver, values):
        self.driver, self.like, self.address = driver, values, ctypes.c_void_p()
        assert driver.cuMemAlloc_v2(ctypes.byref(self.address), values.nbytes) == 0
        self.copy(driver.cuMemcpyHtoDAsync_v2, self.address, values.ctypes)

    def copy(self, call, target, source):
        assert call(target, source, self.like.nbytes, None) == self.driver.cuStreamSynchronize(None) == 0

    def get(self):
        values = np.empty_like(self.like)
        self.copy(self.driver.cuMemcpyDtoHAsync_v2, values.ctypes, self.address)
        return values

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, stream):
        assert stream == 1
        capsule, get_pointer = self.like.__dlpack__(), ctypes.pythonapi.PyCapsule_GetPointer
        get_pointer.restype = ctypes.POINTER(ctypes.c_uint64)
        tensor = get_pointer(ctypes.py_object(capsule), b"dltensor")
        tensor[0], tensor[1] = self.address.value, 2
        return capsule


def test_device_arrays_come_in_by_dlpack(comm):
    driver, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    assert driver.cuInit(0) == driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert driver.cuCtxPushCurrent_v2(context) == 0
    field = halox.Grid(comm, 2 * comm.size, periodic=True).field(halo=1)
    u = OnGpu(driver, np.array([0.0, 1, 2, 0]))
    with pytest.raises(halox.ArgumentError, match=r"call halox.use_gpu\(0, 'cuda'\)"):
        field.exchange(u)
    with pytest.raises(halox.DeviceError, match="no GPU number 5"):
        halox.use_gpu(5)

    halox.use_gpu(0)
    field.exchange(u)
    assert u.get().tolist() == [2, 1, 2, 1]
    assert comm.bcast(field.gather(u)).tolist() == [1, 2] * comm.size
    migration, out = halox.Migration(comm), OnGpu(driver, np.zeros(4))
    migration.plan([(comm.rank + 1) % comm.size] * 4)
    assert migration.exchange(u, out).get().tolist() == [2, 1, 2, 1]
    with pytest.raises(halox.ArgumentError, match="takes only the host's"):
        halox.migrate(comm, [0] * 4, u)
