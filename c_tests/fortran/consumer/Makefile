# A user's Makefile that compiles the module itself, as any compiler and any size of integer can.
LIBDIR := $(shell pkg-config --variable=libdir halox-fortran)

halox.o: $(shell pkg-config --variable=source halox-fortran)
	$(FC) $(FFLAGS) -c $<

%: %.f90 halox.o
	$(FC) $(FFLAGS) $^ -L$(LIBDIR) -Wl,-rpath,$(LIBDIR) -lhalox -o $@

%: %.f90
