// A warp's registers are not rounded up.
// exercise: 2
// score: 12
// expect: registers go to whole warps, in whole units
#include "lab4.h"

static int round_up(int value, int unit)
{
    return (value + unit - 1) / unit * unit;
}

int blocks_that_fit(Gpu gpu, Kernel kernel)
{
    int warps = round_up(kernel.threads, WARP) / WARP;
    int by_threads = gpu.threads_per_sm / WARP / warps;

    int warp_registers = kernel.registers * WARP;
    int warps_in_a_quarter = SM_REGISTERS / REGISTER_QUARTERS / warp_registers;
    int by_registers = warps_in_a_quarter * REGISTER_QUARTERS / warps;

    int block_shared = round_up(kernel.shared + gpu.shared_reserved, gpu.shared_unit);
    int by_shared = block_shared == 0 ? gpu.blocks_per_sm : gpu.shared_per_sm / block_shared;

    return min(min(gpu.blocks_per_sm, by_threads), min(by_registers, by_shared));
}

int kernels_that_fit(Gpu gpu, Kernel kernel)
{
    return min(gpu.resident_grids, blocks_that_fit(gpu, kernel) * gpu.sms / kernel.blocks);
}
