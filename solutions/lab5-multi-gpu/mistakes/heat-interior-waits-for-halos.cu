// Each slab waits for its halos before its interior, which does not need them.
// exercise: 4
// score: 26
// expect: cannot overlap the interior of slab 1 in step 1
#include "lab5.h"

static cudaStream_t fetching[MOST_SLABS];
static cudaEvent_t stepped[MOST_SLABS], fetched[MOST_SLABS];

static void relax(const Slab &slab, int width, int in, int first, int rows)
{
    if (rows > 0)
        relax_rows<<<blocks_for(rows * width), THREADS, 0, slab.stream>>>(
            slab.d_grid[in], slab.d_grid[1 - in], width, first, rows);
}

static void fetch_halos(const Slab slabs[], int count, int k, int width, int in)
{
    cudaSetDevice(slabs[k].device);
    cudaStreamWaitEvent(fetching[k], stepped[k], 0);
    for (int j = k - 1; j <= k + 1; j += 2) {
        if (j < 0 || j == count)
            continue;
        int halo = j < k ? 0 : slabs[k].rows + 1, row = j < k ? slabs[j].rows : 1;
        cudaStreamWaitEvent(fetching[k], stepped[j], 0);
        cudaMemcpyPeerAsync(slabs[k].d_grid[in] + halo * width, slabs[k].device,
                            slabs[j].d_grid[in] + row * width, slabs[j].device, width * sizeof(float),
                            fetching[k]);
    }
    cudaEventRecord(fetched[k], fetching[k]);
}

static void compute(const Slab slabs[], int k, int width, int in)
{
    cudaSetDevice(slabs[k].device);
    cudaStreamWaitEvent(slabs[k].stream, fetched[k], 0);
    relax(slabs[k], width, in, 2, slabs[k].rows - 2);
    relax(slabs[k], width, in, 1, 1);
    relax(slabs[k], width, in, slabs[k].rows, 1);
    cudaEventRecord(stepped[k], slabs[k].stream);
}

void spread_heat(const Slab slabs[], int count, int width, int steps)
{
    for (int k = 0; k < count; k++) {
        cudaSetDevice(slabs[k].device);
        cudaStreamCreate(&fetching[k]);
        cudaEventCreate(&stepped[k]);
        cudaEventCreate(&fetched[k]);
        cudaEventRecord(stepped[k], slabs[k].stream);
    }
    for (int step = 0; step < steps; step++) {
        for (int k = 0; k < count; k++)
            fetch_halos(slabs, count, k, width, step % 2);
        for (int k = 0; k < count; k++)
            compute(slabs, k, width, step % 2);
    }
    for (int k = 0; k < count; k++) {
        cudaStreamDestroy(fetching[k]);
        cudaEventDestroy(stepped[k]);
        cudaEventDestroy(fetched[k]);
    }
}
