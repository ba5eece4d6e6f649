// Every other function of the mock driver does nothing, and succeeds.
#include "runtime/gpu/driver.h"

#define QUOTED(name) #name
#define STAND_IN_AS(name, symbol)                                                                            \
    int stand_in_for_##name(void) __asm__(symbol) __attribute__((weak));                                     \
    int stand_in_for_##name(void)                                                                            \
    {                                                                                                        \
        return CUDA_SUCCESS;                                                                                 \
    }
#define STAND_IN(name) STAND_IN_AS(name, QUOTED(name))

DRIVER_FUNCTIONS(STAND_IN)
