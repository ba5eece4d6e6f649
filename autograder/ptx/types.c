// The table of PTX's data types.
#include "ptx/types.h"

const TypeInfo ptx_types[TYPE_COUNT] = {
    [TYPE_NONE] = {"", 64, false, TYPE_NONE},      [TYPE_PRED] = {"pred", 1, false, TYPE_NONE},
    [TYPE_B8] = {"b8", 8, false, TYPE_NONE},       [TYPE_B16] = {"b16", 16, false, TYPE_NONE},
    [TYPE_B32] = {"b32", 32, false, TYPE_NONE},    [TYPE_B64] = {"b64", 64, false, TYPE_NONE},
    [TYPE_U8] = {"u8", 8, false, TYPE_NONE},       [TYPE_U16] = {"u16", 16, false, TYPE_NONE},
    [TYPE_U32] = {"u32", 32, false, TYPE_NONE},    [TYPE_U64] = {"u64", 64, false, TYPE_NONE},
    [TYPE_S8] = {"s8", 8, true, TYPE_NONE},        [TYPE_S16] = {"s16", 16, true, TYPE_NONE},
    [TYPE_S32] = {"s32", 32, true, TYPE_NONE},     [TYPE_S64] = {"s64", 64, true, TYPE_NONE},
    [TYPE_U16X2] = {"u16x2", 32, false, TYPE_U16}, [TYPE_S16X2] = {"s16x2", 32, false, TYPE_S16},
    [TYPE_F16] = {"f16", 16, false, TYPE_NONE},    [TYPE_BF16] = {"bf16", 16, false, TYPE_NONE},
    [TYPE_F16X2] = {"f16x2", 32, false, TYPE_F16}, [TYPE_BF16X2] = {"bf16x2", 32, false, TYPE_BF16},
    [TYPE_F32] = {"f32", 32, false, TYPE_NONE},    [TYPE_F64] = {"f64", 64, false, TYPE_NONE},
};

Type ptx_type_named(const char *name, size_t length)
{
    for (Type type = TYPE_PRED; type < TYPE_COUNT; type++)
        if (length > 0 && ptx_types[type].name[0] == name[0] && strlen(ptx_types[type].name) == length &&
            memcmp(ptx_types[type].name, name, length) == 0)
            return type;
    return TYPE_NONE;
}
