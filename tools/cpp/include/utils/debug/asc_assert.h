// assert is part of the prelude.
#pragma once
#include "ascemu/prelude.h"
