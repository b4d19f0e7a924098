#include "runtime/rt.h"
