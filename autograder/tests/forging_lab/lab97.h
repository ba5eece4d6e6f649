// A lab for forgery_test.c, whose scenarios note whatever size the submission gives them.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

int claimed_size(void);

#ifdef __cplusplus
}
#endif
