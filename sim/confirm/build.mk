# The companions of `heapsim confirm`. CFLAGS is not used here: they run with the user's program,
# and a sanitizer would bring a malloc of its own.

CONFIRM = $(BUILD)/confirm
CONFIRM_PRODUCTS = $(addprefix $(CONFIRM)/,meter witness.so shim.so)
CONFIRM_PROGRAM_SOURCES = $(wildcard sim/confirm/*/*.c)
CONFIRM_COMPILE = mkdir -p $(@D) && $(CC) $(PROJECT_FLAGS) -O2 -g -o $@ $(filter %.c,$^)

$(CONFIRM_PRODUCTS): sim/confirm/protocol.h sim/confirm/build.mk

# Static, so that it stays small and ignores the LD_PRELOAD that it passes on.
$(CONFIRM)/meter: sim/confirm/meter/main.c
	$(CONFIRM_COMPILE) -static

$(CONFIRM)/witness.so: sim/confirm/witness/main.c
	$(CONFIRM_COMPILE) -shared -fPIC

$(CONFIRM)/shim.so: $(wildcard sim/confirm/shim/*.[ch]) traces/event.h
	$(CONFIRM_COMPILE) -shared -fPIC -fno-builtin -fvisibility=hidden -Wl,-z,now

$(BUILD)/objects/sim/confirm/disguise.o tidy/sim/confirm/disguise.c: PROJECT_FLAGS += \
    -DVALGRIND_FOLDER='"$(shell pkg-config --variable=prefix valgrind)/libexec/valgrind"'
