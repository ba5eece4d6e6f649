# What an instructor hands out or installs. docs/instructor-guide.md describes each.

# make student-kit    write build/streamlab-student.tar.gz; LABS="1 2" for some labs, OFFLINE=1 with libraries
# make notebooks      write a Colab notebook for each lab into build/notebooks; KIT_URL=address of the student kit
# make dist           write the whole project, with its solutions, as an archive
# make install        install streamlab under PREFIX=/usr/local; DESTDIR is honoured; make uninstall removes it

PREFIX ?= /usr/local
MAN_PAGE := $(BUILD)/share/man/man1/streamlab.1
SHELL_SCRIPTS += $(addprefix packaging/,common.sh bundle-libraries dist handin install lab-files notebooks student-kit)

ifneq ($(filter install notebooks,$(MAKECMDGOALS)),)
include $(BUILD)/needs/pandoc.mk
endif

.PHONY: student-kit notebooks dist install uninstall
student-kit:
	@packaging/student-kit $(BUILD)/streamlab-student.tar.gz

notebooks:
	@PANDOC=$(PANDOC) packaging/notebooks $(BUILD)/notebooks

dist:
	@packaging/dist $(BUILD)

# The page's middle is the manual's own reference, from its heading `streamlab` on.
$(MAN_PAGE): packaging/man/head.md docs/commands.md packaging/man/tail.md autograder/base/version.h
	@mkdir -p $(@D)
	{ cat packaging/man/head.md; sed '1,/^## streamlab$$/d' docs/commands.md; echo; cat packaging/man/tail.md; } | \
	    $(PANDOC) --from gfm --to man --standalone --lua-filter packaging/man/page.lua -M title=STREAMLAB \
	    -M section=1 -M footer="streamlab $$(cut -s -d '"' -f 2 autograder/base/version.h)" --output $@

install uninstall: export PREFIX := $(PREFIX)
install: $(MAN_PAGE)
	@$(MAKE) -s $(PARALLEL) all
	@MAKE="$(MAKE)" OWN_TOOLS=$(if $(findstring "$(OWN_DEPS),$(KIT_FLAGS)),yes) packaging/install $(BUILD)

uninstall:
	@packaging/install --remove

# What set-up put into this checkout is installed too, in lib/streamlab/deps. packaging/install then builds the
# programs again with INSTALLED_DEPS set, so that they look for their tools and libraries there.
OWN_DEPS := $(CURDIR)/.deps/env
ifdef INSTALLED_DEPS
KIT_FLAGS := $(subst "$(OWN_DEPS),"$(INSTALLED_DEPS),$(KIT_FLAGS))
OWN_RPATH := -rpath,$(OWN_DEPS)/lib
INSTALLED_RPATH := -rpath,'$$ORIGIN/../lib/streamlab/deps/lib:$$ORIGIN/deps/lib'
$(foreach libs,$(filter %_LIBS,$(.VARIABLES)),$(eval $(libs) := $$(subst $$(OWN_RPATH),$$(INSTALLED_RPATH),$$($(libs)))))
endif
