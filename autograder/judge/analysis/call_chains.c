#include "judge/analysis/call_chains.h"

// Moves one call outwards, and returns the line that it leaves.
static SiteId step_out(const Trace *trace, CallerId *caller)
{
    const Record *link = trace_get(trace, RECORD_CALLER, *caller);
    *caller = link->caller.outer;
    return link->site;
}

// The innermost function that both operations come through, and the line of it that leads to each.
typedef struct {
    CallerId caller;
    SiteId a, b;
} Fork;

// A link's id is greater than those of all the links outside it.
static Fork fork_of(const Trace *trace, const Record *a, const Record *b)
{
    Fork fork = {.caller = a->op.caller, .a = a->site, .b = b->site};
    for (CallerId other = b->op.caller; fork.caller != other;) {
        if (fork.caller > other)
            fork.a = step_out(trace, &fork.caller);
        else
            fork.b = step_out(trace, &other);
    }
    return fork;
}

GArray *call_chains_difference(const Trace *trace, const Record *op, const Record *other)
{
    CallerId own = op->op.caller, others = other->op.caller, shared = fork_of(trace, op, other).caller;
    while (own != 0 && others != 0 &&
           trace_get(trace, RECORD_CALLER, own)->site == trace_get(trace, RECORD_CALLER, others)->site) {
        step_out(trace, &own);
        step_out(trace, &others);
    }
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(SiteId));
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL); // a recursion repeats its lines
    while (own != 0 && (own > shared || lines->len == 0)) {
        SiteId line = step_out(trace, &own);
        if (g_hash_table_add(listed, GUINT_TO_POINTER(line)))
            g_array_append_val(lines, line);
    }
    return lines;
}

bool call_chains_wrap_round(const Trace *trace, const Record *earlier, const Record *later)
{
    Fork fork = fork_of(trace, earlier, later);
    const Record *a = trace_get(trace, RECORD_SITE, fork.a), *b = trace_get(trace, RECORD_SITE, fork.b);
    if (earlier->thread != later->thread || earlier->op.graph_launch != 0 || later->op.graph_launch != 0 ||
        a == NULL || b == NULL || a->name != b->name)
        return false;
    // One line may both call a helper and issue an operation, in either order.
    return b->place.line < a->place.line ||
           (b->place.line == a->place.line && earlier->op.caller == later->op.caller);
}
