// Tiling classes are for an operator's host code. Programs that launch a kernel themselves include this and define none.
#pragma once
#if __has_include("ascemu/operator/all.h")
#include "ascemu/operator/all.h"
#endif
