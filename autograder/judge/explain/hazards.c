#include "judge/explain/hazards.h"

#include "judge/analysis/conflicts.h"
#include "judge/explain/causes.h"

#include <string.h>

enum { KEPT_INSTANCES = 16, KEPT_PAIRS = 10000, MAX_GROUPS = 200, MAX_ALSO_LISTED = 4 };

// The hazards of one kind between the same two lines.
typedef struct Group {
    FindingKind kind;
    uint32_t exercise;
    GArray *instances; // Hazard, the first few
    GArray *pairs;     // RacingPair: many more, for a timeline to mark
    Hazard reversed;   // the first whose lines come the other way round, if any
    uint64_t count;
    bool has_overflow; // it also counts all that come after MAX_GROUPS
    Cause cause;
    struct Group *folded_into;
} Group;

typedef struct {
    const Replay *replay;
    GPtrArray *groups;
} Collector;

static FindingKind unless_ordered(const Order *order, const Access *earlier, const Access *later,
                                  FindingKind kind)
{
    if (clocks_before(order->promised, earlier->node, later->node))
        return FINDING_KIND_COUNT;
    return clocks_before(order->likely, earlier->node, later->node) ? FINDING_UNPROMISED_WAIT : kind;
}

FindingKind hazard_kind(const Replay *replay, const Access *earlier, const Access *later)
{
    const Order *order = replay->order;
    if (access_is_free(earlier) && later->mode != ACCESS_ALLOCATE)
        return FINDING_USE_AFTER_FREE;
    if (later->mode == ACCESS_WAITING_FREE &&
        clocks_before(order->promised, replay_position(replay, earlier->node), later->node))
        return FINDING_KIND_COUNT;
    return unless_ordered(order, earlier, later,
                          access_is_release(earlier) || access_is_release(later) ? FINDING_USE_AFTER_FREE
                                                                                 : FINDING_RACE);
}

static Hazard first_of(const Group *group)
{
    return g_array_index(group->instances, Hazard, 0);
}

static Group *find_group(Collector *collector, FindingKind kind, Hazard hazard)
{
    const Scenario *scenario = replay_scenario(collector->replay, hazard.second->node);
    uint32_t exercise = scenario == NULL ? 0 : scenario->record->scenario.exercise;
    guint of_kind = 0;
    for (guint i = 0; i < collector->groups->len; i++) {
        Group *group = collector->groups->pdata[i];
        if (group->kind != kind || group->exercise != exercise)
            continue;
        SiteId a = first_of(group).first->site, b = first_of(group).second->site;
        bool same_lines = (a == hazard.first->site && b == hazard.second->site) ||
                          (b == hazard.first->site && a == hazard.second->site);
        group->has_overflow |= !same_lines && ++of_kind == MAX_GROUPS;
        if (same_lines || of_kind == MAX_GROUPS)
            return group;
    }
    Group *group = g_new(Group, 1);
    *group = (Group){kind, exercise, g_array_new(FALSE, FALSE, sizeof(Hazard)),
                     g_array_new(FALSE, FALSE, sizeof(RacingPair))};
    g_ptr_array_add(collector->groups, group);
    return group;
}

static void collect(const Access *earlier, const Access *later, void *context)
{
    Collector *collector = context;
    FindingKind kind = hazard_kind(collector->replay, earlier, later);
    if (kind == FINDING_KIND_COUNT)
        return;
    bool asked_later =
        replay_position(collector->replay, earlier->node) > replay_position(collector->replay, later->node);
    Hazard hazard = asked_later ? (Hazard){later, earlier} : (Hazard){earlier, later};
    Group *group = find_group(collector, kind, hazard);
    guint kept = group->instances->len;
    for (guint i = 0; i < kept; i++) {
        Hazard known = g_array_index(group->instances, Hazard, i);
        if (known.first->node == hazard.first->node && known.second->node == hazard.second->node)
            return;
    }
    group->count++;
    RacingPair pair = {hazard.first->node, hazard.first->site, hazard.second->node, hazard.second->site};
    if (group->pairs->len < KEPT_PAIRS)
        g_array_append_val(group->pairs, pair);
    if (kept < KEPT_INSTANCES)
        g_array_append_val(group->instances, hazard);
    if (group->reversed.first == NULL && hazard.first->site != first_of(group).first->site)
        group->reversed = hazard;
}

static void free_group(gpointer group)
{
    g_array_unref(((Group *)group)->instances);
    g_array_unref(((Group *)group)->pairs);
    g_free(group);
}

// Would the edge that mends one of the group's hazards mend this one too?
static bool mends(const Replay *replay, const Group *group, Hazard hazard)
{
    Clocks *promised = replay->order->promised;
    for (guint i = 0; i < group->instances->len; i++) {
        Hazard mended = g_array_index(group->instances, Hazard, i);
        if (clocks_before(promised, hazard.first->node, mended.first->node) &&
            clocks_before(promised, mended.second->node, hazard.second->node))
            return true;
    }
    return false;
}

static bool has_same_cause(const Replay *replay, const Group *group, const Group *root)
{
    // A host that fails to wait goes on to free the memory or to leave the function: that is the same
    // mistake.
    bool host_goes_on = replay_op_of(replay, first_of(group).second->node) == 0 &&
                        replay_op_of(replay, first_of(root).second->node) == 0 &&
                        finding_severity(group->kind) >= finding_severity(root->kind);
    if (group->exercise != root->exercise || (group->kind != root->kind && !host_goes_on))
        return false;
    if (group->cause.culprit != 0 && group->cause.culprit == root->cause.culprit)
        return true;
    return mends(replay, root, first_of(group)) &&
           (group->reversed.first == NULL || mends(replay, root, group->reversed));
}

static Group *root_of(Group *group)
{
    while (group->folded_into != NULL)
        group = group->folded_into;
    return group;
}

// From the last, so that of two that mend each other the earlier stays.
static void fold_groups(const Replay *replay, GPtrArray *groups)
{
    for (guint i = groups->len; i-- > 0;) {
        Group *group = groups->pdata[i];
        for (guint j = 0; j < groups->len && group->folded_into == NULL; j++)
            if (root_of(groups->pdata[j]) != group && has_same_cause(replay, group, groups->pdata[j]))
                group->folded_into = groups->pdata[j];
    }
}

static const char *claim(Words *words, Hazard hazard, const char *buffer)
{
    const char *first = words_actor(words, hazard.first->node),
               *second = words_actor(words, hazard.second->node);
    if (g_str_equal(first, second))
        first = words_format(words, "an earlier %s",
                             first + (g_str_has_prefix(first, "the ") ? strlen("the ") : 0));
    if (hazard.second->mode == ACCESS_RETURN)
        return words_format(words, "the function returns while %s may still use its local variables", first);
    if (access_is_release(hazard.second))
        return words_format(words, "%s may free %s while %s still uses it", second, buffer, first);
    if (access_is_release(hazard.first))
        return words_format(words, "%s uses %s after it has been freed", second, buffer);
    if (hazard.first->mode == ACCESS_ALLOCATE)
        return words_format(words, "%s may use %s before %s has allocated it", second, buffer, first);
    if (access_is_read(hazard.first))
        return words_format(words, "%s may overwrite %s before %s has read it", second, buffer, first);
    return words_format(words, "%s may %s %s before %s has written it", second,
                        access_is_read(hazard.second) ? "read" : "write", buffer, first);
}

// The copy, if there is one, is what can name ordinary host memory.
static OpId naming_op(const Replay *replay, Hazard hazard)
{
    OpId first = replay_op_of(replay, hazard.first->node);
    bool is_copy = first != 0 && (replay_op(replay, first)->op.kind == OP_COPY ||
                                  replay_op(replay, first)->op.kind == OP_STAGE);
    return is_copy ? first : replay_op_of(replay, hazard.second->node);
}

// A graph's node is written in one place and launched in another.
static void mention_launch(Words *words, Finding *finding, const Access *access)
{
    const Record *op = replay_op(words->replay, replay_op_of(words->replay, access->node));
    const Record *launch = op == NULL ? NULL : replay_op(words->replay, op->op.graph_launch);
    if (launch != NULL)
        words_locate(words, finding, access->node, launch->site, NULL);
    if (op != NULL && op->site != access->site)
        words_locate(words, finding, access->node, op->site, NULL);
}

// A line in a helper says little on its own.
static void mention_callers(Words *words, Finding *finding, Hazard hazard)
{
    const Record *first = replay_op(words->replay, replay_op_of(words->replay, hazard.first->node));
    const Record *second = replay_op(words->replay, replay_op_of(words->replay, hazard.second->node));
    const Trace *trace = words->replay->trace;
    if (first == NULL || second == NULL ||
        trace_caller_site(trace, first->op.caller) == trace_caller_site(trace, second->op.caller))
        return;
    for (const Record *op = first; op != NULL; op = op == first ? second : NULL) {
        SiteId caller = trace_caller_site(trace, op->op.caller);
        if (caller == 0 || words_is_callers(words, hazard.second->node, caller))
            continue;
        words_locate(words, finding, hazard.second->node, caller, NULL);
        finding_note(finding, "the %s is reached from %s", op == first ? "first" : "second",
                     words_line(words, caller));
    }
}

static Finding *describe(Words *words, const Group *group)
{
    Hazard hazard = first_of(group);
    RangeSet bytes = ranges_intersection(&hazard.first->bytes, &hazard.second->bytes);
    OpId op = naming_op(words->replay, hazard);
    const char *buffer = words_buffer(words, bytes.items[0].start, hazard.second->node, op);
    const char *place = words_bytes(words, &bytes, hazard.second->node, op);
    ranges_clear(&bytes);

    const char *message = claim(words, hazard, buffer);
    Finding *finding = finding_new(group->kind,
                                   group->kind == FINDING_UNPROMISED_WAIT
                                       ? "only a wait that CUDA does not promise prevents this: %s"
                                       : "%s",
                                   message);
    finding->count = group->count;
    finding->headline = 1;
    g_array_append_vals(finding->pairs, group->pairs->data, group->pairs->len);
    for (guint i = 0; i < finding->pairs->len; i++)
        g_array_index(finding->pairs, RacingPair, i).is_cause = true;
    const Access *both[] = {hazard.first, hazard.second};
    for (int i = 0; i < 2; i++)
        words_locate(
            words, finding, both[i]->node, both[i]->site,
            words_format(words, "%s %s %s", words_call(words, both[i]->node), words_verb(both[i]), place));
    for (int i = 0; i < 2; i++)
        mention_launch(words, finding, both[i]);
    if (group->cause.mention != 0)
        words_locate(words, finding, hazard.second->node, group->cause.mention, NULL);
    mention_callers(words, finding, hazard);
    finding_note(finding, "%s", group->cause.why);
    finding_help(finding, "%s", group->cause.repair);
    if (group->reversed.first != NULL) {
        finding_note(finding, "it goes the other way too: %s", claim(words, group->reversed, buffer));
        finding_help(finding, "%s\nand the other way: %s", group->cause.repair,
                     cause_of(words, group->kind, group->reversed).repair);
    }
    return finding;
}

static void add_folded(Words *words, Finding *finding, const Group *root, const GPtrArray *groups)
{
    g_autoptr(GString) list = g_string_new(NULL);
    guint count = 0;
    bool has_overflow = false;
    for (guint i = 0; i < groups->len; i++) {
        Group *group = groups->pdata[i];
        has_overflow |= group->has_overflow && root_of(group) == root;
        if (group == root || root_of(group) != root)
            continue;
        g_array_append_vals(finding->pairs, group->pairs->data, group->pairs->len);
        Hazard hazard = first_of(group);
        words_locate(words, finding, hazard.first->node, hazard.first->site, NULL);
        words_locate(words, finding, hazard.second->node, hazard.second->site, NULL);
        if (count++ < MAX_ALSO_LISTED)
            g_string_append_printf(list, "%s%s against %s", count > 1 ? "; " : "",
                                   words_actor_at(words, hazard.first->node, hazard.first->site),
                                   words_actor_at(words, hazard.second->node, hazard.second->site));
    }
    if (has_overflow)
        finding_note(finding,
                     "more than %d pairs of lines have this kind of mistake; the rest are not listed",
                     MAX_GROUPS);
    if (count > MAX_ALSO_LISTED)
        g_string_append_printf(list, "; and %u more", count - MAX_ALSO_LISTED);
    if (count > 0)
        finding_note(finding, "the same cause also sets %s", list->str);
}

void hazards_report(Words *words, GPtrArray *findings, GHashTable *blamed_waits)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(free_group);
    conflicts_visit(words->replay, collect, &(Collector){words->replay, groups});
    for (guint i = 0; i < groups->len; i++) {
        Group *group = groups->pdata[i];
        group->cause = cause_of(words, group->kind, first_of(group));
        g_hash_table_add(blamed_waits, GUINT_TO_POINTER(group->cause.mention));
    }
    fold_groups(words->replay, groups);
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        if (group->folded_into != NULL)
            continue;
        Finding *finding = describe(words, group);
        add_folded(words, finding, group, groups);
        words_file(words, findings, finding, first_of(group).second->node);
    }
}
