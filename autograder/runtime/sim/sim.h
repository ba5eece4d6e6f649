// The back end that needs no GPU. Its times are modelled: work starts when all that it waits for has ended.
#pragma once

#include "runtime/state/backend.h"

const Backend *sim_backend(void);
