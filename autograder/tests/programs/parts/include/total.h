#pragma once

#ifdef __cplusplus
extern "C"
#endif
    int
    total(const int *values, int count);
