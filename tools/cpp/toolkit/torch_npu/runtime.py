"""The runtime's library, which `ascemu env` puts on the search path."""

import ctypes

RUNTIME = ctypes.CDLL("libascemu.so")
RUNTIME.aclrtGetSocName.restype = ctypes.c_char_p
RUNTIME.ascemu_default_stream.restype = RUNTIME.ascemu_current_stream.restype = ctypes.c_void_p
