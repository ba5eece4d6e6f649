// The student's process writes the trace, the lab's own part too. These check what a test indexes with.
#include "judge/rubric/rubric.h"

OpId op_at(Ops ops, size_t index)
{
    expect_sound(index < ops.count);
    return ops.ids[index];
}

int noted_size(const char *name, int most)
{
    int count = *(const int *)noted(name, sizeof count);
    expect_sound(count >= 1 && count <= most);
    return count;
}
