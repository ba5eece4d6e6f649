// `make dist`, `make install` and `make uninstall`.
#include "base/version.h"
#include "tests/checkout.h"

#define ARCHIVE "build/streamlab-" KIT_VERSION ".tar.gz"
#define UNPACKED "streamlab-" KIT_VERSION

START_TEST(the_archive_holds_the_project_and_nothing_else)
{
    checkout_copy();
    checkout_must(CHECKOUT,
                  "mkdir submissions && touch submissions/one.cu grades.csv labs/lab3-events/lab3.cu "
                  "docs/setup.md~ && make dist && tar -xzf " ARCHIVE " -C ..");
    checkout_must(UNPACKED,
                  "! ls -d submissions grades.csv labs/*/lab3.cu docs/*~ build 2>/dev/null | grep . && "
                  "[ -L labs/lab3-events/solution ] && [ -x scripts/setup ]");
    checkout_must(UNPACKED,
                  "[ ! -e \"$REAL/.git\" ] || git -C \"$REAL\" ls-files | while read -r file; do "
                  "[ -e \"$file\" ] || [ ! -e \"$REAL/$file\" ] || { echo \"$file is missing\"; exit 1; }; "
                  "done");
}
END_TEST

START_TEST(a_clone_of_the_archive_grades)
{
    checkout_copy();
    checkout_must(CHECKOUT,
                  "git init -q && git add . && git -c user.name=Test -c user.email=test@example.org "
                  "-c commit.gpgsign=false commit -qm Kit && git clone -q \"file://$PWD\" ../clone");
    checkout_lend_build("clone");
    g_autoptr(Outcome) outcome = checkout_run("clone", "make lab3 grade && git status --short");
    ck_assert_outcome(outcome, g_str_has_suffix(outcome->out, "\nScore: 10/100\n"));
}
END_TEST

START_TEST(the_installed_command_needs_no_checkout)
{
    checkout_copy();
    checkout_must(CHECKOUT, "echo mine > labs/lab3-events/lab3.cu && umask 077 && "
                            "make install DESTDIR=\"$HERE/staged\" PREFIX='/my tools' && "
                            "cd .. && rm -r '" CHECKOUT "' && mv 'staged/my tools' .");
    checkout_must("my tools",
                  "grep -q '^\\.SH COMMANDS' share/man/man1/streamlab.1 && "
                  "grep -q 'streamlab check' share/man/man1/streamlab.1 && "
                  "[ ! -e share/streamlab/labs/lab3-events/lab3.cu ] && "
                  "! find share/streamlab/solutions -perm /go=rx | grep . && "
                  "! find * -path share/streamlab/solutions -prune -o ! -perm -o=r -print | grep .");
    static const struct {
        const char *arguments;
        const char *says;
    } RUNS[] = {
        {"grade 3 --device sim", "Created lab3.cu from the skeleton"},
        {"grade 3 --device sim", "Score: 10/100"},
        {"grade 4 --device sim --solution", "Score: 100/100"},
        {"check --device sim \"$REAL/autograder/tests/cases/fork-without-join.bad.cu\"", "error[race]"},
        {"grade 3 --device sim --solution --sandbox bubblewrap", "Score: 100/100"},
        {"hint 3 --device sim", "Hint 1 of 3"},
        {"batch 3 . --out ../grades --device sim && cat ../grades/grades.csv", "10,100"},
        {"explain race", "Two operations touch the same bytes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(RUNS); i++) {
        g_autofree char *command =
            g_strconcat("PATH=\"$HERE/my tools/bin:$PATH\" streamlab ", RUNS[i].arguments, NULL);
        g_autoptr(Outcome) outcome = checkout_run("home", command);
        ck_assert_says(outcome, RUNS[i].says);
    }
    checkout_must("home", "cmp lab3.cu \"$REAL/labs/lab3-events/skeleton.cu\"");
}
END_TEST

// The checkout is made to look as if set-up had installed binutils and Jansson into it.
START_TEST(what_lies_in_deps_is_installed_too)
{
    checkout_copy();
    checkout_must(CHECKOUT, "mv \"$PWD\" ../plain");
    checkout_must("plain", "env=$(pwd -P)/.deps/env && mkdir -p $env/bin $env/lib && "
                           "ln -s $(sed -n 's/^LINKER := //p' build/toolchain.mk) $env/bin/ld && "
                           "cp $(ldd build/bin/streamlab | awk '/libjansson/ { print $3 }') $env/lib && "
                           "sed -i \"s|^LINKER := .*|LINKER := $env/bin/ld|; "
                           "s|^CHECK_LIBS := |&-Wl,-rpath,$env/lib |\" build/toolchain.mk && "
                           "touch -r build/now build/toolchain.mk");
    g_autoptr(Outcome) spaced = checkout_run("plain", "make install PREFIX=\"$HERE/my tools\"");
    ck_assert_says(spaced, "which has a space or a special character in its path");

    checkout_must("plain", "make install CFLAGS=-O0 PREFIX=\"$HERE/tools\" && cd .. && rm -r plain");
    g_autoptr(Outcome) outcome =
        checkout_run("tools", "ldd bin/streamlab; bin/streamlab grade 3 --device sim");
    ck_assert_says(outcome, "lib/streamlab/deps/lib/libjansson");
    ck_assert_says(outcome, "lab3.cu:43"); // so its libdw works
    ck_assert_says(outcome, "Score: 10/100");
    checkout_must("tools",
                  "find lib/streamlab/preludes -type f | grep -qxFf - lib/streamlab/installed-files");
}
END_TEST

START_TEST(uninstall_removes_only_what_was_installed)
{
    checkout_copy();
    checkout_must(
        CHECKOUT,
        "mkdir -p ../home/local/bin && touch ../home/local/bin/other && export HOME=\"$HERE/home\" && "
        "make install 'PREFIX=~/local' && touch ~/local/share/streamlab/labs/mine.cu && "
        "rm docs/limits.md && make install 'PREFIX=~/local' && "
        "[ ! -e ~/local/share/streamlab/docs/limits.md ] && make uninstall 'PREFIX=~/local'");
    g_autoptr(Outcome) left = checkout_run("home/local", "find * -type f");
    ck_assert_str_eq(left->out, "bin/other\nshare/streamlab/labs/mine.cu\n");

    g_autoptr(Outcome) onto_itself = checkout_run(CHECKOUT, "make install PREFIX=build");
    ck_assert_says(onto_itself, "is a checkout. Choose another PREFIX.");
    g_autoptr(Outcome) nothing =
        checkout_run(CHECKOUT, "make uninstall PREFIX=build && ls build/bin/streamlab");
    ck_assert_outcome(nothing, nothing->status == 0 && outcome_says(nothing, "nothing was removed"));
}
END_TEST

KIT_SUITE(package_install)
{
    tcase_add_test(tests, the_archive_holds_the_project_and_nothing_else);
    tcase_add_test(tests, a_clone_of_the_archive_grades);
    tcase_add_test(tests, the_installed_command_needs_no_checkout);
    tcase_add_test(tests, what_lies_in_deps_is_installed_too);
    tcase_add_test(tests, uninstall_removes_only_what_was_installed);
}
