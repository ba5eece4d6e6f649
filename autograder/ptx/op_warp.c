// Shuffles, votes and the other instructions at which the threads of a warp meet.
//
// The last operand of each is the mask of members. A thread waits until every member that has not exited
// is at such an instruction too. The first operand is the value that it brings.
#include "ptx/arithmetic.h"
#include "ptx/block.h"

struct Meeting {
    Block *block;
    uint32_t first_thread;            // of the warp
    uint32_t members;                 // lanes
    uint32_t ballot;                  // the members whose value is true
    const Instruction *at[WARP_SIZE]; // by lane
    Register *registers[WARP_SIZE];
    uint64_t values[WARP_SIZE];
};

static uint64_t operand(const Meeting *meeting, uint32_t lane, uint32_t n)
{
    return value_of(&meeting->registers[lane][meeting->at[lane]->sources[n]], meeting->first_thread + lane);
}

static uint32_t member_mask(const Meeting *meeting, uint32_t lane)
{
    return operand(meeting, lane, meeting->at[lane]->source_count - 1);
}

static void give(const Meeting *meeting, uint32_t lane, uint32_t n, uint64_t value)
{
    Register *result = &meeting->registers[lane][meeting->at[lane]->results[n]];
    set_value(meeting->block, result, meeting->first_thread + lane, value);
}

// shfl.sync.mode.b32 d{|p}, a, b, c, members;   c has the segment mask in bits 8-12, and a bound in 0-4.
typedef struct {
    int lane, b, segment, bound;
} Shuffle;

static Shuffle read_shuffle(const Meeting *meeting, uint32_t lane)
{
    uint32_t c = operand(meeting, lane, 2), segment = (c >> 8) & 31;
    return (Shuffle){lane, operand(meeting, lane, 1) & 31, segment, (lane & segment) | (c & 31 & ~segment)};
}

// A lane that is not taking part gives 0. On the GPU its value is undefined.
static void shuffle_from(const Meeting *meeting, uint32_t lane, int from, bool in_range)
{
    uint32_t giver = in_range ? (uint32_t)from : lane;
    give(meeting, lane, 0, (meeting->members >> giver) & 1 ? meeting->values[giver] : 0);
    give(meeting, lane, 1, in_range);
}

static void shuffle_up(const Meeting *meeting, uint32_t lane)
{
    Shuffle s = read_shuffle(meeting, lane);
    shuffle_from(meeting, lane, s.lane - s.b, s.lane - s.b >= s.bound);
}

static void shuffle_down(const Meeting *meeting, uint32_t lane)
{
    Shuffle s = read_shuffle(meeting, lane);
    shuffle_from(meeting, lane, s.lane + s.b, s.lane + s.b <= s.bound);
}

static void shuffle_butterfly(const Meeting *meeting, uint32_t lane)
{
    Shuffle s = read_shuffle(meeting, lane);
    shuffle_from(meeting, lane, s.lane ^ s.b, (s.lane ^ s.b) <= s.bound);
}

static void shuffle_index(const Meeting *meeting, uint32_t lane)
{
    Shuffle s = read_shuffle(meeting, lane);
    int from = (s.lane & s.segment) | (s.b & ~s.segment);
    shuffle_from(meeting, lane, from, from <= s.bound);
}

// vote.sync.ballot.b32 d, {!}a, members;
static void vote_ballot(const Meeting *meeting, uint32_t lane)
{
    give(meeting, lane, 0, meeting->ballot);
}

// vote.sync.all.pred d, {!}a, members;
static void vote_all(const Meeting *meeting, uint32_t lane)
{
    give(meeting, lane, 0, meeting->ballot == meeting->members);
}

// vote.sync.any.pred d, {!}a, members;
static void vote_any(const Meeting *meeting, uint32_t lane)
{
    give(meeting, lane, 0, meeting->ballot != 0);
}

// vote.sync.uni.pred d, {!}a, members;
static void vote_uniform(const Meeting *meeting, uint32_t lane)
{
    give(meeting, lane, 0, meeting->ballot == 0 || meeting->ballot == meeting->members);
}

static uint32_t lanes_alike(const Meeting *meeting, uint32_t lane)
{
    uint32_t alike = 0;
    for (EACH_BIT(other, meeting->members))
        alike |= (uint32_t)(meeting->values[other] == meeting->values[lane]) << other;
    return alike;
}

// match.any.sync.type d, a, members;
static void match_any(const Meeting *meeting, uint32_t lane)
{
    give(meeting, lane, 0, lanes_alike(meeting, lane));
}

// match.all.sync.type d{|p}, a, members;
static void match_all(const Meeting *meeting, uint32_t lane)
{
    bool all = lanes_alike(meeting, lane) == meeting->members;
    give(meeting, lane, 0, all ? meeting->members : 0);
    give(meeting, lane, 1, all);
}

// redux.sync.op.type d, a, members;
static void reduce(const Meeting *meeting, uint32_t lane)
{
    const Mode *mode = &meeting->at[lane]->mode;
    uint64_t total = meeting->values[lane];
    for (EACH_BIT(other, meeting->members & ~(1U << lane)))
        total = mode->opcode->lane(&(Inputs){mode, total, meeting->values[other], 0, 0});
    give(meeting, lane, 0, total);
}

static void hold(Meeting *meeting)
{
    meeting->ballot = 0;
    for (EACH_BIT(lane, meeting->members)) {
        meeting->values[lane] = operand(meeting, lane, 0);
        meeting->ballot |= (uint32_t)predicate_value(&meeting->at[lane]->mode, meeting->values[lane]) << lane;
    }
    for (EACH_BIT(lane, meeting->members))
        if (meeting->at[lane]->mode.opcode->meet != NULL)
            meeting->at[lane]->mode.opcode->meet(meeting, lane);
}

// Members at different instructions belong together only if they name the same mask.
static bool members_agree(const Meeting *meeting, uint32_t leader)
{
    for (EACH_BIT(lane, meeting->members))
        if (meeting->at[lane] != meeting->at[leader] &&
            member_mask(meeting, lane) != member_mask(meeting, leader))
            return false;
    return true;
}

// Holds every meeting whose members are all among the `arrived`. Returns the lanes that still wait.
static uint32_t hold_meetings(Meeting *meeting, uint32_t warp, uint32_t arrived)
{
    meeting->first_thread = warp * WARP_SIZE;
    for (uint32_t untried = arrived; untried != 0; untried &= (untried - 1) & arrived) {
        uint32_t leader = lowest_bit(untried);
        meeting->members = (member_mask(meeting, leader) & meeting->block->alive.lanes[warp]) | 1U << leader;
        if ((meeting->members & ~arrived) == 0 && members_agree(meeting, leader)) {
            hold(meeting);
            arrived &= ~meeting->members;
        }
    }
    return arrived;
}

static void seat(Meeting *meeting, uint32_t lanes, const Instruction *in)
{
    Register *registers = registers_of(meeting->block, in);
    for (EACH_BIT(lane, lanes)) {
        meeting->at[lane] = in;
        meeting->registers[lane] = registers;
    }
}

void ptx_release_meetings(Block *block)
{
    Meeting meeting = {.block = block};
    Threads released = {0};
    for (EACH_BIT(warp, block->alive.warps)) {
        uint32_t arrived = 0;
        for (uint32_t i = 0; i < block->group_count; i++) {
            const Group *group = &block->groups[i];
            if (group->state == AT_MEETING) {
                seat(&meeting, group->threads.lanes[warp], group->next - 1);
                arrived |= group->threads.lanes[warp];
            }
        }
        threads_set_warp(&released, warp, arrived & ~hold_meetings(&meeting, warp, arrived));
    }
    ptx_wake(block, &released);
}

static void meet(Block *block, const Instruction *in)
{
    Meeting meeting = {.block = block};
    Threads waiting = {0};
    seat(&meeting, UINT32_MAX, in);
    for (EACH_BIT(warp, block->active->warps))
        threads_set_warp(&waiting, warp, hold_meetings(&meeting, warp, block->active->lanes[warp]));
    if (waiting.warps != 0) {
        ptx_send(block, &waiting, in + 1, block->running.depth, AT_MEETING);
        ptx_release_meetings(block);
    }
}

// activemask.b32 d;
static void active_mask(Block *block, const Instruction *in)
{
    uint64_t *results = ptx_result_lanes(block, in->results[0]);
    for (EACH_THREAD(thread, block->active))
        results[thread] = block->active->lanes[thread / WARP_SIZE];
}

const Opcode ptx_warp_opcodes[] = {
    {"bar.warp", "u", .execute = meet},
    {"shfl.up", "etuuu", T(B32), 0, .meet = shuffle_up, .execute = meet},
    {"shfl.down", "etuuu", T(B32), 0, .meet = shuffle_down, .execute = meet},
    {"shfl.bfly", "etuuu", T(B32), 0, .meet = shuffle_butterfly, .execute = meet},
    {"shfl.idx", "etuuu", T(B32), 0, .meet = shuffle_index, .execute = meet},
    {"vote.ballot", "dpu", T(B32), MOD_NEGATED, .meet = vote_ballot, .execute = meet},
    {"vote.all", "dpu", T(PRED), MOD_NEGATED, .meet = vote_all, .execute = meet},
    {"vote.any", "dpu", T(PRED), MOD_NEGATED, .meet = vote_any, .execute = meet},
    {"vote", "dpu", T(PRED), MOD_NEGATED, .meet = vote_uniform,
     .execute = meet}, // .uni is dropped everywhere
    {"match.any", "dtu", T(B32) | T(B64), 0, .meet = match_any, .execute = meet},
    {"match.all", "etu", T(B32) | T(B64), 0, .meet = match_all, .execute = meet},
    {"redux.add", "dtu", INTEGERS_32, 0, .lane = lane_add, .meet = reduce, .execute = meet},
    {"redux.min", "dtu", INTEGERS_32, 0, .lane = lane_min, .meet = reduce, .execute = meet},
    {"redux.max", "dtu", INTEGERS_32, 0, .lane = lane_max, .meet = reduce, .execute = meet},
    {"redux.and", "dtu", T(B32), 0, .lane = lane_and, .meet = reduce, .execute = meet},
    {"redux.or", "dtu", T(B32), 0, .lane = lane_or, .meet = reduce, .execute = meet},
    {"redux.xor", "dtu", T(B32), 0, .lane = lane_xor, .meet = reduce, .execute = meet},
    {"activemask", "d", T(B32), 0, .execute = active_mask},
    {0},
};
