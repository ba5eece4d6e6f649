// Places blocks one by one, until something runs out.
// exercise: 2
#include "lab4.h"

static int units(int amount, int unit)
{
    return (amount + unit - 1) / unit;
}

static bool holds(Gpu gpu, Kernel kernel, int blocks)
{
    int warps = blocks * units(kernel.threads, WARP);
    int warp_registers = units(kernel.registers * WARP, REGISTER_UNIT) * REGISTER_UNIT;
    int shared = blocks * units(kernel.shared + gpu.shared_reserved, gpu.shared_unit) * gpu.shared_unit;
    return blocks <= gpu.blocks_per_sm && warps * WARP <= gpu.threads_per_sm && shared <= gpu.shared_per_sm &&
           units(warps, REGISTER_QUARTERS) * warp_registers <= SM_REGISTERS / REGISTER_QUARTERS;
}

int blocks_that_fit(Gpu gpu, Kernel kernel)
{
    int blocks = 0;
    while (holds(gpu, kernel, blocks + 1))
        blocks++;
    return blocks;
}

int kernels_that_fit(Gpu gpu, Kernel kernel)
{
    int kernels = 0, room = gpu.sms * blocks_that_fit(gpu, kernel);
    for (; room >= kernel.blocks && kernels < gpu.resident_grids; room -= kernel.blocks)
        kernels++;
    return kernels;
}
