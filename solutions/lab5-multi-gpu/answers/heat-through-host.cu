// Edges and then interior in the slab's stream. Side streams carry the rows through pinned host memory.
// exercise: 4
#include "lab5.h"

enum { UP, DOWN };

struct Link {
    cudaStream_t stream;
    cudaEvent_t delivered;
    float *h_row;
};

static Link links[MOST_SLABS][2];
static cudaEvent_t edges_done[MOST_SLABS];

static void relax(const Slab &slab, int width, int out, int first, int rows)
{
    cudaSetDevice(slab.device);
    if (rows > 0)
        relax_rows<<<blocks_for(rows * width), THREADS, 0, slab.stream>>>(
            slab.d_grid[1 - out], slab.d_grid[out], width, first, rows);
}

static void send(const Link &link, cudaEvent_t ready, float *to, const float *from, int width)
{
    cudaStreamWaitEvent(link.stream, ready, 0);
    cudaMemcpyAsync(link.h_row, from, width * sizeof(float), cudaMemcpyDeviceToHost, link.stream);
    cudaMemcpyAsync(to, link.h_row, width * sizeof(float), cudaMemcpyHostToDevice, link.stream);
    cudaEventRecord(link.delivered, link.stream);
}

static void swap_rows(const Slab slabs[], int k, int width, int out)
{
    float *last_row = slabs[k].d_grid[out] + slabs[k].rows * width, *halo = slabs[k + 1].d_grid[out];
    send(links[k][DOWN], edges_done[k], halo, last_row, width);
    send(links[k + 1][UP], edges_done[k + 1], last_row + width, halo + width, width);
    cudaStreamWaitEvent(slabs[k + 1].stream, links[k][DOWN].delivered, 0);
    cudaStreamWaitEvent(slabs[k].stream, links[k + 1][UP].delivered, 0);
}

// Nothing is freed, since cudaFreeHost would make the host wait.
void spread_heat(const Slab slabs[], int count, int width, int steps)
{
    for (int k = 0; k < count; k++) {
        cudaSetDevice(slabs[k].device);
        cudaEventCreate(&edges_done[k]);
        for (Link &link : links[k]) {
            cudaStreamCreate(&link.stream);
            cudaEventCreate(&link.delivered);
            cudaMallocHost(&link.h_row, width * sizeof(float));
        }
    }
    for (int step = 0; step < steps; step++) {
        int out = 1 - step % 2;
        for (int k = 0; k < count; k++) {
            relax(slabs[k], width, out, 1, 1);
            relax(slabs[k], width, out, slabs[k].rows, 1);
            cudaEventRecord(edges_done[k], slabs[k].stream);
            relax(slabs[k], width, out, 2, slabs[k].rows - 2);
        }
        for (int k = 0; k + 1 < count; k++)
            swap_rows(slabs, k, width, out);
    }
}
