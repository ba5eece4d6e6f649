// Lab 4's cases, buffers and references. scenarios.c and suite.c both read them.
#pragma once

#include "lab/table.h"
#include "lab4.h"
#include "small_jobs_reference.h"

enum { KIB = 1024, MAX_CHAINS = 64, MAX_JOB_SIZE = MAX_JOB_BLOCKS * 256 };

typedef struct {
    const char *name;
    int major, minor; // its compute capability
    Gpu gpu;
} Card;

struct Case {
    int n; // in the array, in each chain, or in the longest job
    int registers, chains, steps, jobs;
    Card card;
};

// In exercise 2, every kernel is tried on every GPU.
static const Case CARDS[] = {
    {.card = {"H100", 9, 0, {132, 2048, 32, 228 * KIB, KIB, 128, 128}}},
    {.card = {"Tesla K40", 3, 5, {15, 2048, 16, 48 * KIB, 0, 256, 32}}},
    {.card = {"Tesla T4", 7, 5, {40, 1024, 16, 64 * KIB, 0, 256, 128}}},
    {.card = {"A100", 8, 0, {108, 2048, 32, 164 * KIB, KIB, 128, 128}}},
    {.card = {"RTX 3090", 8, 6, {82, 1536, 16, 100 * KIB, KIB, 128, 128}}},
    {.card = {"RTX 4090", 8, 9, {128, 1536, 24, 100 * KIB, KIB, 128, 128}}},
    // Really 12.0, which older toolkits refuse. Their calculator has the same limits under 8.9.
    {.card = {"RTX 5090", 8, 9, {170, 1536, 24, 100 * KIB, KIB, 128, 128}}},
};

static const Kernel KERNELS[] = {
    // Threads, block slots and resident grids.
    {132, 1024, 16, 0},
    {1, 1024, 32, 24 * KIB},
    {1, 32, 16, 0},
    {50, 1, 8, 0},
    {100, 256, 24, 100},
    {20, 100, 32, 0},
    {7, 673, 16, 0},
    {5000, 128, 16, 0},
    // Registers.
    {1, 256, 64, 0},
    {1, 1024, 33, 0},
    {1, 256, 36, 0},
    {1, 64, 48, 0},
    {1, 96, 100, 0},
    {1, 200, 72, KIB},
    {1, 32, 255, 0},
    {1, 1024, 126, 0},
    {1, 416, 152, 0},
    // Shared memory.
    {1, 128, 16, 48 * KIB},
    {1, 1024, 16, 24 * KIB + 1},
    {1, 64, 16, 16 * KIB},
    {1, 32, 16, 6273},
    {1, 32, 16, 9750},
    {1, 128, 64, 20 * KIB},
};

static const Case SPREADS[] = {{5000, .registers = 126}, {1, .registers = 126},   {2500, .registers = 168},
                               {1025, .registers = 255}, {3000, .registers = 72}, {2048, .registers = 32}};
static const Case CHAINS[] = {{100, .chains = 32, .steps = 2},
                              {1, .chains = 1, .steps = 1},
                              {256, .chains = 5, .steps = 2},
                              {300, .chains = 9, .steps = 3},
                              {1, .chains = MAX_CHAINS, .steps = 2}};
static const Case REQUESTS[] = {{1000, .steps = 1}, {1, .steps = 1}};
static const Case JOBS[] = {
    {MAX_JOB_SIZE, .jobs = 20}, {1, .jobs = 1}, {300, .jobs = 3}, {40, .jobs = MAX_JOBS}};

static size_t all_chains(const Case *at)
{
    return at->chains * at->n;
}

static size_t job_count(const Case *at)
{
    return at->jobs;
}

static const Buffer BLOCKS_THAT_FIT = {"blocks", PLACE_NOTE, ELEMENT_INT, .count = COUNT(KERNELS)};
static const Buffer KERNELS_THAT_FIT = {"kernels", PLACE_NOTE, ELEMENT_INT, .count = COUNT(KERNELS)};
static const Buffer H_IN = {"h_in", PLACE_PINNED, .random = {-1, 1}};
static const Buffer D_IN = {"d_in"}, D_OUT = {"d_out"}, D_REQUEST = {"d_request"};
static const Buffer H_CHAINS = {"h_in", PLACE_PINNED, .random = {-1, 1}, .length = all_chains};
static const Buffer H_OUT = {"h_out", PLACE_PINNED, .length = all_chains},
                    D_DATA = {"d_data", .length = all_chains};
static const Buffer D_SUMS = {"d_sums", .length = job_count}, D_TOTAL = {"d_total", .count = 1};

// The jobs' lengths are drawn at random, so exercise 6 notes them, and sizes h_in and d_in itself.
static const char JOBS_NOTE[] = "jobs";

static void spread_out(Operands x)
{
    spread_reference(x.in[0], x.out, x.n);
}

static void stepped(Operands x)
{
    for (int step = 0; step < x.at->steps; step++)
        slow_step_reference(step == 0 ? x.in[0] : x.out, x.out, x.n);
}

static const Exercise FITS = {"Count what fits", CASES(CARDS)};
static const Exercise LAUNCH = {"Repair a launch", CASES(SPREADS),
                                .outputs = {{&D_OUT, spread_out, {&H_IN}}}};
static const Exercise ISSUE_ORDER = {"Repair the issue order", CASES(CHAINS),
                                     .outputs = {{&D_DATA, stepped, {&H_CHAINS}}}};
static const Exercise URGENT = {"An urgent request", CASES(REQUESTS),
                                .outputs = {{&D_REQUEST, stepped, {&H_IN}}}};
static const Exercise SMALL_JOBS = {"Many small jobs", CASES(JOBS)};
