#include "util/interrupted.h"

atomic_bool interrupted;
