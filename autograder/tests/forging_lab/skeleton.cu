#include "lab97.h"

int claimed_size(void)
{
    return 1 << 30;
}
