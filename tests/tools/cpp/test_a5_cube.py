import ml_dtypes
import numpy as np


def test_the_intrinsics_take_their_types_from_three_pointers(execute):
    ran = execute("a5_cube.asc", "", "--chip", "950pr")
    assert (ran.status, ran.findings) == (0, []), ran.err
    index = np.arange(1024)
    codes = (0x38 + index % 7 + 0x80 * (index % 3 == 0)).astype(np.uint8)
    a = codes.view(ml_dtypes.float8_e4m3fn).reshape(16, 64).astype(float)
    b = codes.view(ml_dtypes.float8_e5m2).reshape(64, 16).astype(float)
    want = (a @ b / 4 + np.arange(16)).ravel()
    scaled, halved = (np.array(line.split(), float) for line in ran.out.splitlines()[:2])
    np.testing.assert_allclose(scaled, (2 * want).astype(np.float16), rtol=1e-5)
    np.testing.assert_allclose(halved, want, rtol=1e-5)
