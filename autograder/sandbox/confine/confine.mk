# The program that every process in the sandbox starts as.

all: $(LIB)/confine

$(LIB)/confine: $(call objects,sandbox/confine)
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ $(SECCOMP_LIBS) $(GLIB_LIBS) -o $@

# The sandbox's tests find bubblewrap on PATH, as `streamlab` does.
ifneq ($(filter test test-%,$(MAKECMDGOALS)),)
include $(BUILD)/needs/sandbox.mk
test-plain: export PATH := $(PATH):$(dir $(BWRAP))
endif
UNSANITIZED += sandbox sandbox_hostile steady*
