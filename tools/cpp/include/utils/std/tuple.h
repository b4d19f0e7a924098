#include "ascendc/layout.h"
