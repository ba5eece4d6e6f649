// The order and the copies are right, and the kernels do nothing.
// exercise: 4
// score: 0
// expect: nothing that a kernel computes from h_in reaches h_out
#include "lab5.h"

__global__ void nothing(void)
{
}

static cudaStream_t fetching[MOST_SLABS];
static cudaEvent_t stepped[MOST_SLABS], fetched[MOST_SLABS];

static void relax(const Slab &slab, int width, int in, int first, int rows)
{
    if (rows > 0)
        nothing<<<blocks_for(rows * width), THREADS, 0, slab.stream>>>();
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
    relax(slabs[k], width, in, 2, slabs[k].rows - 2);
    cudaStreamWaitEvent(slabs[k].stream, fetched[k], 0);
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
