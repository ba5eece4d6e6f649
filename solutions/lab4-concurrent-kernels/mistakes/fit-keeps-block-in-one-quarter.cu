// It takes it that a whole block, and not just a warp, must fit in one quarter of the registers.
// exercise: 2
// score: 12
// expect: from one quarter of the SM's
#include "lab4.h"

static int round_up(int value, int unit)
{
    return (value + unit - 1) / unit * unit;
}

int blocks_that_fit(Gpu gpu, Kernel kernel)
{
    int warps = round_up(kernel.threads, WARP) / WARP;
    int by_threads = gpu.threads_per_sm / WARP / warps;

    int warp_registers = round_up(kernel.registers * WARP, REGISTER_UNIT);
    int by_registers = SM_REGISTERS / REGISTER_QUARTERS / warp_registers / warps * REGISTER_QUARTERS;

    int block_shared = round_up(kernel.shared + gpu.shared_reserved, gpu.shared_unit);
    int by_shared = block_shared == 0 ? gpu.blocks_per_sm : gpu.shared_per_sm / block_shared;

    return min(min(gpu.blocks_per_sm, by_threads), min(by_registers, by_shared));
}

int kernels_that_fit(Gpu gpu, Kernel kernel)
{
    return min(gpu.resident_grids, blocks_that_fit(gpu, kernel) * gpu.sms / kernel.blocks);
}
