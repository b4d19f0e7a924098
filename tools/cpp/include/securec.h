#include "ascemu/securec.h"
