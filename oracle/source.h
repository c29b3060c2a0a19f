#include "traces/source.h"
