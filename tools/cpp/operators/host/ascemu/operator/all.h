// All that an operator's host code sees. Each of the vendor's header names leads here; see tiler.py.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstring>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <unordered_map>

#include "definition.h"
#include "helpers.h"
#include "log.h"
#include "tiling_data.h"
