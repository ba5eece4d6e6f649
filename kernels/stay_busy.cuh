// Makes a block take a known time, so that it is easy to see what runs beside what.
#pragma once

enum { BUSY_NS = 1000000 };

// The same clock on every multiprocessor.
static __device__ inline unsigned long long device_time_ns(void)
{
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// Keeps the whole block on its multiprocessor for 1 ms. Every thread of the block must call it.
static __device__ inline void stay_busy(void)
{
    if (threadIdx.x == 0) {
        unsigned long long start = device_time_ns();
        while (device_time_ns() - start < BUSY_NS)
            continue;
    }
    __syncthreads();
}
