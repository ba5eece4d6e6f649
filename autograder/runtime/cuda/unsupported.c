// A weak stand-in for every function in the toolkit's runtime header. Those that we implement replace theirs.
// This file must not include that header, whose declarations differ from the stand-ins'.
#include "runtime/cuda/unsupported.h"

#define STAND_IN(symbol, name)                                                                               \
    __attribute__((weak)) int symbol(void)                                                                   \
    {                                                                                                        \
        return unsupported_call(#name, __builtin_return_address(0));                                         \
    }

#define RUNTIME_FUNCTION(name) STAND_IN(name, name) STAND_IN(name##_ptsz, name) STAND_IN(name##_ptds, name)

#include "functions.inc"
