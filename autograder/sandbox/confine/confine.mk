# The program that every process in the sandbox starts as.

all tools-for-sandbox: $(LIB)/confine

$(LIB)/confine: $(call objects,sandbox/confine)
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ $(SECCOMP_LIBS) $(GLIB_LIBS) -o $@
