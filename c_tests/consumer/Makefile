# A user's Makefile, which knows halox and its MPI through pkg-config alone.
PKG_CONFIG ?= pkg-config
CPPFLAGS += $(shell $(PKG_CONFIG) --cflags halox)
LDFLAGS += -Wl,-rpath,$(shell $(PKG_CONFIG) --variable=libdir halox)
LDLIBS += $(shell $(PKG_CONFIG) --libs halox) -lm

static: main.c
	$(CC) $(CPPFLAGS) $< $(patsubst -lhalox,-l:libhalox.a,$(shell $(PKG_CONFIG) --static --libs halox)) -o $@
