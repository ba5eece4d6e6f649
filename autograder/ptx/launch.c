// Runs a launch: its blocks in order, on the calling thread, so that even a racy kernel has one result.
//
// A block that only waits for memory to change is set aside while later blocks run, as if they were
// all on the GPU together.
#include "ptx/block.h"

#include <fenv.h>

enum { MAX_WAITING_BLOCKS = 4224, MAX_WAITING_BYTES = 256 << 20 };

static void run_blocks(Grid *grid, uint64_t block_count)
{
    GQueue waiting = G_QUEUE_INIT;
    Block *spare = NULL;
    size_t waiting_bytes = 0;
    uint64_t started = 0;
    while (grid->result.status == PTX_FINISHED && (started < block_count || waiting.length > 0)) {
        Block *block = NULL;
        if (started < block_count && waiting.length < MAX_WAITING_BLOCKS &&
            waiting_bytes < MAX_WAITING_BYTES) {
            block = spare != NULL ? g_steal_pointer(&spare) : ptx_block_new(grid);
            ptx_block_start(block, started++);
        } else {
            block = g_queue_pop_head(&waiting);
            waiting_bytes -= block->allocated_bytes;
        }
        bool finished = ptx_block_run(block);
        grid->result.longest_block_ns =
            MAX(grid->result.longest_block_ns, block->clock.cycles * 1000 / CLOCK_MHZ);
        if (finished) {
            ptx_block_free(spare);
            spare = block;
        } else {
            g_queue_push_tail(&waiting, block);
            waiting_bytes += block->allocated_bytes;
        }
    }
    ptx_block_free(spare);
    while (waiting.length > 0)
        ptx_block_free(g_queue_pop_head(&waiting));
}

// Saturates, since three 32-bit factors can overflow.
static uint64_t volume(const uint32_t size[3])
{
    uint64_t product = 0;
    return __builtin_mul_overflow((uint64_t)size[0] * size[1], size[2], &product) ? UINT64_MAX : product;
}

PtxResult ptx_run(const PtxLaunch *launch)
{
    const Function *kernel = (const Function *)launch->kernel;
    uint64_t threads = volume(launch->block);
    uint64_t shared_end = (uint64_t)kernel->dynamic_shared_start + launch->dynamic_shared_bytes;
    if (threads == 0 || threads > MAX_THREADS || shared_end > MAX_SHARED_BYTES)
        return (PtxResult){.status = PTX_UNSUPPORTED, .detail = g_strdup("a block that no GPU could hold")};

    Grid grid = {
        .launch = launch,
        .kernel = kernel,
        .thread_count = threads,
        .warp_count = (threads + WARP_SIZE - 1) / WARP_SIZE,
        .shared_range = {launch->module->uses_reserved_shared ? 0 : RESERVED_SHARED_BYTES, shared_end},
    };
    fenv_t callers_environment; // the program may have changed the CPU's rounding
    fegetenv(&callers_environment);
    fesetenv(FE_DFL_ENV);
    run_blocks(&grid, volume(launch->grid));
    fesetenv(&callers_environment);

    grid.result.reads = ptx_footprint_finish(&grid.footprints[ACCESS_READ], launch->known_footprints);
    grid.result.writes = ptx_footprint_finish(&grid.footprints[ACCESS_WRITE], launch->known_footprints);
    grid.result.atomics = ptx_footprint_finish(&grid.footprints[ACCESS_ATOMIC], launch->known_footprints);
    grid.result.system_atomics =
        ptx_footprint_finish(&grid.footprints[ACCESS_SYSTEM_ATOMIC], launch->known_footprints);
    return grid.result;
}

void ptx_result_clear(PtxResult *result)
{
    g_free(result->detail);
    ranges_clear(&result->reads.bytes);
    ranges_clear(&result->writes.bytes);
    ranges_clear(&result->atomics.bytes);
    ranges_clear(&result->system_atomics.bytes);
    *result = (PtxResult){0};
}
