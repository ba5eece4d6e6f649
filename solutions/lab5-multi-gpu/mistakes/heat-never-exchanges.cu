// The halos are never brought up to date.
// exercise: 4
// score: 0
// expect: slab 1 never gets the last row of slab 0
#include "lab5.h"

void spread_heat(const Slab slabs[], int count, int width, int steps)
{
    for (const Slab *slab = slabs; slab < slabs + count; slab++) {
        cudaSetDevice(slab->device);
        for (int step = 0; step < steps; step++)
            relax_rows<<<blocks_for(slab->rows * width), THREADS, 0, slab->stream>>>(
                slab->d_grid[step % 2], slab->d_grid[1 - step % 2], width, 1, slab->rows);
    }
}
