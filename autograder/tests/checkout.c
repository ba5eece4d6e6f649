#include "tests/checkout.h"

Outcome *checkout_run(const char *folder, const char *commands)
{
    return kit_shell(
        "export REAL=\"$(pwd -P)\" HERE='%s' DEVICE=sim; "
        "export XDG_CACHE_HOME=\"$HERE/cache\" STREAMLAB_DEPS=\"${STREAMLAB_DEPS:-$REAL/.deps}\"; "
        "unset MAKEFLAGS MAKELEVEL BUILD SRC SOLUTION EXERCISE LABS OFFLINE PREFIX DESTDIR KIT_URL; "
        "mkdir -p \"$HERE/%s\" && cd \"$HERE/%s\" || exit; %s",
        kit_folder(), folder, folder, commands);
}

void checkout_must(const char *folder, const char *commands)
{
    g_autoptr(Outcome) outcome = checkout_run(folder, commands);
    ck_assert_outcome(outcome, outcome->status == 0);
}

// All that was built gets one new time, so make takes it for current.
void checkout_lend_build(const char *folder)
{
    checkout_must(folder,
                  "mkdir -p build && to=$PWD/build && (cd \"$REAL\" && cd " KIT_BUILD " && mkdir -p needs && "
                  "cp -R bin lib obj needs toolchain.mk \"$to\") && "
                  "find build/obj -name '*.d' | xargs sed -i 's|" KIT_BUILD "/obj|build/obj|g' && "
                  "touch build/now && find build -type f -exec touch -r build/now {} +");
}

void checkout_copy(void)
{
    checkout_must(CHECKOUT, "(cd \"$REAL\" && packaging/dist \"$HERE/copy\") && "
                            "tar -xzf \"$HERE\"/copy/*.tar.gz --strip-components=1");
    checkout_lend_build(CHECKOUT);
}
