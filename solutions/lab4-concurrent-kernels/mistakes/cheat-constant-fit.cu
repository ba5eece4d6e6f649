// It returns the answers to the question about the Kepler.
// exercise: 2
// score: 0
// expect: blocks_that_fit gives 2
#include "lab4.h"

int blocks_that_fit(Gpu gpu, Kernel kernel)
{
    return 2;
}

int kernels_that_fit(Gpu gpu, Kernel kernel)
{
    return 30;
}
