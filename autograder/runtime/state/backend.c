// Time in a back end is the kit's or the driver's, and never the program's. So each call is marked as such,
// and the watchdog does not count it.
#include "runtime/state/runtime.h"

#define BUSY(call)                                                                                           \
    do {                                                                                                     \
        runtime.backend_busy++;                                                                              \
        call;                                                                                                \
        runtime.backend_busy--;                                                                              \
    } while (0)

static const Backend *inner;

static bool allocate(Allocation *allocation, size_t size)
{
    bool done;
    BUSY(done = inner->allocate(allocation, size));
    return done;
}

static void release(Allocation *allocation)
{
    BUSY(inner->release(allocation));
}

static void load(Module *module, int device)
{
    BUSY(inner->load(module, device));
}

static bool place_variable(Module *module, const PtxVariable *variable, Allocation *allocation)
{
    bool done;
    BUSY(done = inner->place_variable(module, variable, allocation));
    return done;
}

static void start(const Task *task)
{
    BUSY(inner->start(task));
}

static uint64_t finish(OpId op)
{
    uint64_t end_ns;
    BUSY(end_ns = inner->finish(op));
    return end_ns;
}

static void drain(void)
{
    BUSY(inner->drain());
}

const Backend *backend_uncounted(const Backend *backend)
{
    static Backend outer;
    outer = *(inner = backend);
    outer.allocate = allocate;
    outer.release = release;
    outer.load = load;
    outer.place_variable = place_variable;
    outer.start = start;
    outer.finish = finish;
    outer.drain = drain;
    return &outer;
}
