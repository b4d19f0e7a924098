#include "utils/debug/asc_dump.h"
