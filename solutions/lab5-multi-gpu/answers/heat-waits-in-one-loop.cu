// One loop waits and works. A slab's edges then wait for its upper neighbour's edges of the same step.
// That is more order than they need, but the interiors still hide it.
// exercise: 4
#include "lab5.h"

typedef struct {
    cudaStream_t edges;
    cudaEvent_t interior_done, edges_sent;
} Lane;

static Lane open_lane(const Slab *slab)
{
    Lane lane;
    cudaSetDevice(slab->device);
    cudaStreamCreateWithFlags(&lane.edges, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&lane.interior_done, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&lane.edges_sent, cudaEventDisableTiming);
    return lane;
}

static void close_lane(const Slab *slab, const Lane *lane)
{
    cudaStreamWaitEvent(slab->stream, lane->edges_sent, 0);
    cudaEventDestroy(lane->interior_done);
    cudaEventDestroy(lane->edges_sent);
    cudaStreamDestroy(lane->edges);
}

static void wait_for_last_step(const Slab slabs[], const Lane lanes[], int count, int k)
{
    cudaSetDevice(slabs[k].device);
    cudaEventRecord(lanes[k].interior_done, slabs[k].stream);
    cudaStreamWaitEvent(lanes[k].edges, lanes[k].interior_done, 0);
    cudaStreamWaitEvent(slabs[k].stream, lanes[k].edges_sent, 0);
    if (k > 0)
        cudaStreamWaitEvent(lanes[k].edges, lanes[k - 1].edges_sent, 0);
    if (k + 1 < count)
        cudaStreamWaitEvent(lanes[k].edges, lanes[k + 1].edges_sent, 0);
}

static void relax(const Slab *slab, int width, int step, int first, int rows, cudaStream_t stream)
{
    const float *in = slab->d_grid[step % 2];
    float *out = slab->d_grid[(step + 1) % 2];
    relax_rows<<<blocks_for(rows * width), THREADS, 0, stream>>>(in, out, width, first, rows);
}

static void send_row(const Slab *from, int row, const Slab *to, int halo, int width, int step,
                     cudaStream_t stream)
{
    const float *source = from->d_grid[(step + 1) % 2] + row * width;
    float *target = to->d_grid[(step + 1) % 2] + halo * width;
    cudaMemcpyPeerAsync(target, to->device, source, from->device, width * sizeof(float), stream);
}

static void issue_step(const Slab slabs[], const Lane lanes[], int count, int k, int width, int step)
{
    const Slab *slab = &slabs[k];
    cudaStream_t edges = lanes[k].edges;
    cudaSetDevice(slab->device);
    relax(slab, width, step, 1, 1, edges);
    if (slab->rows > 1)
        relax(slab, width, step, slab->rows, 1, edges);
    if (k > 0)
        send_row(slab, 1, &slabs[k - 1], slabs[k - 1].rows + 1, width, step, edges);
    if (k + 1 < count)
        send_row(slab, slab->rows, &slabs[k + 1], 0, width, step, edges);
    cudaEventRecord(lanes[k].edges_sent, edges);
    if (slab->rows > 2)
        relax(slab, width, step, 2, slab->rows - 2, slab->stream);
}

void spread_heat(const Slab slabs[], int count, int width, int steps)
{
    Lane lanes[MOST_SLABS];
    for (int k = 0; k < count; k++)
        lanes[k] = open_lane(&slabs[k]);
    for (int step = 0; step < steps; step++) {
        for (int k = 0; k < count; k++) {
            wait_for_last_step(slabs, lanes, count, k);
            issue_step(slabs, lanes, count, k, width, step);
        }
    }
    for (int k = 0; k < count; k++)
        close_lane(&slabs[k], &lanes[k]);
}
