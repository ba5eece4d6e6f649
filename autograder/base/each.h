// Loops over GLib's arrays, which must not grow meanwhile.
#pragma once

#include <glib.h>

// NOLINTBEGIN(bugprone-macro-parentheses)
// `item` points to each element of a GArray in turn.
#define FOR_EACH(Type, item, array)                                                                          \
    for (Type *item = (Type *)(array)->data;                                                                 \
         item != NULL && item != &g_array_index(array, Type, (array)->len); item++)

// `item` is each pointer of a GPtrArray in turn, none of which is NULL.
#define FOR_EACH_POINTER(Type, item, array)                                                                  \
    for (Type **at_##item = (Type **)(array)->pdata, *item;                                                  \
         at_##item != NULL && at_##item != (Type **)(array)->pdata + (array)->len &&                         \
         (item = *at_##item) != NULL;                                                                        \
         at_##item++)
// NOLINTEND(bugprone-macro-parentheses)
