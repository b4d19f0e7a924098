// The runtime is built as one unit, which is the quickest way.
#include "buffers.cpp"
#include "findings.cpp"
#include "host.cpp"
#include "memory.cpp"
#include "process.cpp"
#include "scalar.cpp"
#include "sites.cpp"
#include "wire.cpp"
