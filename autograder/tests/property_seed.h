// The seed of the property tests. It is fixed, unless PROPERTY_SEED names another.
#pragma once

#include <glib.h>

static inline guint32 property_first_seed(void)
{
    const char *chosen = g_getenv("PROPERTY_SEED");
    return chosen == NULL ? 1 : (guint32)g_ascii_strtoull(chosen, NULL, 10);
}
