// What all of an operator's host code sees. It is precompiled, and the vendor's header names lead here; see headers.py.
#pragma once
#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "ascemu/securec.h"
#include "definition.h"
#include "log.h"
#include "tiling_data.h"

// Host code may name this namespace and use nothing of it.
namespace AscendC {}
