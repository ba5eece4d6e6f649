// How lab 5 calls the student's functions. suite.c judges what they do.
#include "cases.h"
#include "runner/scenario.h"

// The first of each list is the one that most reports will show.
static const ArrayCase SPLITS[] = {{1000, 3, true}, {1, 3, true}, {2050, 4, false}, {300, 1, false}};

static const ArrayCase SUMS[] = {
    {1000, 3, true}, {1000, 3, false}, {300, 4, true}, {1, 2, false}, {1, 1, false}};

static const GridCase GRIDS[] = {
    {3, 40, 4, true, .rows = {8, 10, 9}, .device = {0, 1, 2}},
    {2, 33, 3, false, .rows = {12, 8}, .device = {1, 0}},
    {4, 5, 5, false, .rows = {2, 1, 3, 1}, .device = {3, 1, 1, 0}},
    {1, 1, 1, true, .rows = {1}, .device = {0}},
};

void run_snippet(int snippet, cudaStream_t s0, cudaStream_t s1, cudaEvent_t e0, float *d_on0, float *d_on1);

static void run_reference(int snippet)
{
    cudaEvent_t e0;
    scenario_begin_reference("snippet %d", snippet);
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
    scenario_end();
}

static void run_predict(void)
{
    SCENARIO_ASK(predict, SNIPPETS);
    for (int snippet = 1; snippet <= SNIPPETS; snippet++)
        run_reference(snippet);
}

static const char *peer_text(bool peer_access)
{
    return peer_access ? "peer access" : "no peer access";
}

static void run_cases(const ArrayCase *cases, size_t count, void (*run)(int n, int devices))
{
    for (const ArrayCase *next = cases; next < cases + count; next++) {
        scenario_begin("n = %d, devices = %d, %s", next->n, next->devices, peer_text(next->peer_access));
        scenario_devices(next->devices, next->peer_access);
        scenario_note("case", next, sizeof *next);
        run(next->n, next->devices);
        scenario_end();
    }
}

static void run_split(int n, int devices)
{
    static const char *const names[MOST_DEVICES] = {"d_share[0]", "d_share[1]", "d_share[2]", "d_share[3]"};
    float *h_in = scenario_input("h_in", n), *h_out = scenario_output("h_out", n);
    float *d_share[MOST_DEVICES] = {0};
    for (int d = 0; d < devices; d++) {
        cudaSetDevice(d);
        d_share[d] = scenario_device(names[d], (n + devices - 1) / devices * sizeof(float));
    }
    SCENARIO_CALL(split, h_in, h_out, n, devices, d_share);
    scenario_read("h_out", h_out, n * sizeof(float));
}

static void run_sum_parts(int n, int devices)
{
    static const char *const names[MOST_DEVICES] = {"streams[0]", "streams[1]", "streams[2]", "streams[3]"};
    size_t bytes = n * sizeof(float);
    float *h_in = scenario_input("h_in", devices * n), *d_part[MOST_DEVICES] = {0};
    float *d_inbox = scenario_device("d_inbox", devices * bytes), *d_sum = scenario_device("d_sum", bytes);
    cudaStream_t streams[MOST_DEVICES] = {0};
    for (int d = 0; d < devices; d++) {
        cudaSetDevice(d);
        streams[d] = scenario_stream(names[d], cudaStreamNonBlocking);
        d_part[d] = scenario_device(part_name(d), bytes);
        cudaMemcpyAsync(d_part[d], h_in + d * n, bytes, cudaMemcpyHostToDevice, streams[d]);
    }
    cudaSetDevice(0);
    cudaMemsetAsync(d_sum, 0, bytes, streams[0]);
    SCENARIO_CALL(sum_parts, d_part, d_inbox, d_sum, n, devices, streams);
    scenario_download("d_sum", d_sum, bytes, streams[0]);
    for (int d = 0; d < devices; d++) {
        cudaSetDevice(d);
        cudaMemsetAsync(d_part[d], 0, bytes, streams[d]);
    }
}

// `h_rows` begins at the slab's upper halo. Of d_grid[1], only a rim is filled.
static Slab upload_slab(const GridCase *grid, int k, const float *h_rows)
{
    static const char *const names[MOST_SLABS] = {"slabs[0].stream", "slabs[1].stream", "slabs[2].stream",
                                                  "slabs[3].stream"};
    Slab slab = {grid->device[k], grid->rows[k]};
    size_t row_bytes = grid->width * sizeof(float), bytes = (slab.rows + 2) * row_bytes;
    int lower_halo = (slab.rows + 1) * grid->width;
    cudaSetDevice(slab.device);
    slab.stream = scenario_stream(names[k], cudaStreamNonBlocking);
    for (int b = 0; b < 2; b++)
        slab.d_grid[b] = scenario_device(grid_name(k, b), bytes);
    cudaMemcpyAsync(slab.d_grid[0], h_rows, bytes, cudaMemcpyHostToDevice, slab.stream);
    if (k == 0)
        cudaMemcpyAsync(slab.d_grid[1], h_rows, row_bytes, cudaMemcpyHostToDevice, slab.stream);
    if (k == grid->slabs - 1)
        cudaMemcpyAsync(slab.d_grid[1] + lower_halo, h_rows + lower_halo, row_bytes, cudaMemcpyHostToDevice,
                        slab.stream);
    return slab;
}

static void run_spread_heat(const GridCase *grid)
{
    int width = grid->width, cells = total_rows(grid) * width;
    float *h_in = scenario_input("h_in", cells + 2 * width), *h_out = scenario_output("h_out", cells);
    Slab slabs[MOST_SLABS] = {0};
    for (int k = 0, row = 0; k < grid->slabs; row += grid->rows[k++])
        slabs[k] = upload_slab(grid, k, h_in + row * width);
    SCENARIO_CALL(spread_heat, slabs, grid->slabs, width, grid->steps);
    for (int k = 0, row = 0; k < grid->slabs; row += grid->rows[k++])
        cudaMemcpyAsync(h_out + row * width, slabs[k].d_grid[grid->steps % 2] + width,
                        grid->rows[k] * width * sizeof(float), cudaMemcpyDeviceToHost, slabs[k].stream);
    for (int k = 0; k < grid->slabs; k++)
        cudaStreamSynchronize(slabs[k].stream);
    scenario_read("h_out", h_out, cells * sizeof(float));
}

static void run_split_with_threads(int n, int devices)
{
    size_t bytes = n * sizeof(float);
    float *in = scenario_pageable("in", bytes), *out = scenario_pageable("out", bytes);
    for (int i = 0; i < n; i++)
        in[i] = (float)scenario_random(1, 1000) / 100;
    scenario_note("in", in, bytes);
    SCENARIO_CALL(split_with_threads, in, out, n, devices);
    scenario_read("out", out, bytes);
}

static void run_splits(void)
{
    run_cases(SPLITS, COUNT(SPLITS), run_split);
}

static void run_sums(void)
{
    run_cases(SUMS, COUNT(SUMS), run_sum_parts);
}

static int devices_needed(const GridCase *grid)
{
    int last = 0;
    for (int k = 0; k < grid->slabs; k++)
        last = grid->device[k] > last ? grid->device[k] : last;
    return last + 1;
}

static void run_grids(void)
{
    for (const GridCase *grid = GRIDS; grid < GRIDS + COUNT(GRIDS); grid++) {
        scenario_begin("count = %d, width = %d, steps = %d, %d rows in all, %s", grid->slabs, grid->width,
                       grid->steps, total_rows(grid), peer_text(grid->peer_access));
        scenario_devices(devices_needed(grid), grid->peer_access);
        scenario_note("case", grid, sizeof *grid);
        run_spread_heat(grid);
        scenario_end();
    }
}

static void run_threads(void)
{
    run_cases(SPLITS, COUNT(SPLITS), run_split_with_threads);
}

// The threads come last, so that one which is never joined has no other exercise to disturb.
void (*const lab_exercises[])(void) = {run_predict, run_splits, run_sums, run_grids, run_threads, NULL};
