// How lab 5 calls the student's functions. suite.c judges what they do.
#include "runner/cases.h"
#include "table.h"

void run_snippet(int snippet, cudaStream_t s0, cudaStream_t s1, cudaEvent_t e0, float *d_on0, float *d_on1);

static void run_reference(int snippet)
{
    cudaEvent_t e0;
    scenario_devices(2, true);
    cudaSetDevice(1);
    cudaStream_t s1 = scenario_stream("s1", cudaStreamDefault);
    float *d_on1 = scenario_device("d_on1", sizeof(float));
    cudaSetDevice(0);
    cudaStream_t s0 = scenario_stream("s0", cudaStreamDefault);
    float *d_on0 = scenario_device("d_on0", sizeof(float));
    cudaEventCreate(&e0);
    run_snippet(snippet, s0, s1, e0, d_on0, d_on1);
    cudaEventDestroy(e0);
}

static const char *peer_text(const Case *at)
{
    return at->peer_access ? "peer access" : "no peer access";
}

static void begin_on_devices(const Case *at)
{
    scenario_begin("n = %d, devices = %d, %s", at->n, at->devices, peer_text(at));
    scenario_devices(at->devices, at->peer_access);
}

static void run_split(const Case *at)
{
    begin_on_devices(at);
    float *h_in = scenario_buffer(&H_IN), *h_out = scenario_buffer(&H_OUT), *d_share[MOST_DEVICES] = {0};
    for (int d = 0; d < at->devices; d++) {
        cudaSetDevice(d);
        d_share[d] = scenario_buffer(&D_SHARE[d]);
    }
    SCENARIO_CALL(split, h_in, h_out, at->n, at->devices, d_share);
    scenario_collect(&H_OUT);
}

static void run_sum_parts(const Case *at)
{
    begin_on_devices(at);
    float *h_in = scenario_buffer(&H_PARTS), *d_part[MOST_DEVICES] = {0};
    float *d_inbox = scenario_buffer(&D_INBOX), *d_sum = scenario_buffer(&D_SUM);
    cudaStream_t streams[MOST_DEVICES] = {0};
    for (int d = 0; d < at->devices; d++) {
        cudaSetDevice(d);
        streams[d] = scenario_non_blocking("streams[%d]", d);
        d_part[d] = scenario_buffer(&D_PART[d]);
        cudaMemcpyAsync(d_part[d], h_in + d * at->n, scenario_bytes(&D_PART[d]), cudaMemcpyHostToDevice,
                        streams[d]);
    }
    cudaSetDevice(0);
    scenario_clear(&D_SUM, streams[0]);
    SCENARIO_CALL(sum_parts, d_part, d_inbox, d_sum, at->n, at->devices, streams);
    scenario_fetch(&D_SUM, streams[0]);
    for (int d = 0; d < at->devices; d++) {
        cudaSetDevice(d);
        scenario_clear(&D_PART[d], streams[d]);
    }
}

// `h_rows` begins at the slab's upper halo. Of d_grid[1], only a rim is filled.
static Slab upload_slab(const Case *at, int k, const float *h_rows)
{
    Slab slab = {.device = at->device[k], .rows = at->rows[k]};
    size_t row_bytes = at->n * sizeof(float), bytes = (slab.rows + 2) * row_bytes;
    int lower_halo = (slab.rows + 1) * at->n;
    cudaSetDevice(slab.device);
    slab.stream = scenario_non_blocking("slabs[%d].stream", k);
    for (int b = 0; b < 2; b++)
        slab.d_grid[b] = scenario_device(D_GRID[k][b].name, bytes);
    cudaMemcpyAsync(slab.d_grid[0], h_rows, bytes, cudaMemcpyHostToDevice, slab.stream);
    if (k == 0)
        cudaMemcpyAsync(slab.d_grid[1], h_rows, row_bytes, cudaMemcpyHostToDevice, slab.stream);
    if (k == at->slabs - 1)
        cudaMemcpyAsync(slab.d_grid[1] + lower_halo, h_rows + lower_halo, row_bytes, cudaMemcpyHostToDevice,
                        slab.stream);
    return slab;
}

static void run_spread_heat(const Case *at)
{
    int width = at->n;
    scenario_begin("count = %d, width = %d, steps = %d, %zu rows in all, %s", at->slabs, width, at->steps,
                   inner_cells(at) / width, peer_text(at));
    scenario_devices(at->devices, at->peer_access);
    float *h_in = scenario_buffer(&H_GRID), *h_out = scenario_buffer(&H_HEAT);
    Slab slabs[MOST_SLABS] = {0};
    for (int k = 0, row = 0; k < at->slabs; row += at->rows[k++])
        slabs[k] = upload_slab(at, k, h_in + row * width);
    SCENARIO_CALL(spread_heat, slabs, at->slabs, width, at->steps);
    for (int k = 0, row = 0; k < at->slabs; row += at->rows[k++])
        cudaMemcpyAsync(h_out + row * width, slabs[k].d_grid[at->steps % 2] + width,
                        at->rows[k] * width * sizeof(float), cudaMemcpyDeviceToHost, slabs[k].stream);
    for (int k = 0; k < at->slabs; k++)
        cudaStreamSynchronize(slabs[k].stream);
    scenario_collect(&H_HEAT);
}

static void run_split_with_threads(const Case *at)
{
    begin_on_devices(at);
    float *in = scenario_buffer(&IN), *out = scenario_buffer(&OUT);
    SCENARIO_CALL(split_with_threads, in, out, at->n, at->devices);
    scenario_collect(&OUT);
}

// The threads come last, so that one which is never joined has no other exercise to disturb.
const LabScenario lab_scenarios[] = {
    {.snippets = SNIPPETS, .run_snippet = run_reference},
    {&SPLIT, run_split},
    {&SUM, run_sum_parts},
    {&STENCIL, run_spread_heat},
    {&THREADED, run_split_with_threads},
    {0},
};
