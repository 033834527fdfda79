# Builds static libraries from Debian's sources, with CC and CFLAGS, into ./lib and ./include.
# A target is named after its source package. Its output goes to a log, which a failure shows.

here := $(dir $(lastword $(MAKEFILE_LIST)))
prefix := $(CURDIR)
export CC CFLAGS
MAKEOVERRIDES = # so that a library's own makefile can add to them
export PKG_CONFIG_LIBDIR := $(prefix)/lib/pkgconfig
export CPPFLAGS := -I$(prefix)/include
export LDFLAGS := -L$(prefix)/lib

kernel = -idirafter $(prefix)/kernel
configure = ./configure --prefix=$(prefix) --disable-shared --disable-dependency-tracking

# For a library that needs no configuring, which would take longer than compiling it:
# $(call plain,NAME,FLAGS AND SOURCES,HEADERS,FOLDER OF include)
plain = $(CC) $(CFLAGS) -c $2 && ar rcs $(prefix)/lib/lib$1.a *.o && \
	install -Dm644 -t $(prefix)/include/$4 $3
# $(call describe,PKG-CONFIG NAME,LIBRARIES)
describe = printf 'Name: $1\nDescription:\nVersion: 99\nLibs: $2\n' >$(PKG_CONFIG_LIBDIR)/$1.pc

build_zlib = ./configure --static --prefix=$(prefix) && $(MAKE) install
build_protobuf-c = $(call plain,protobuf-c,protobuf-c/protobuf-c.c,protobuf-c/*.h,protobuf-c) && \
	$(call describe,libprotobuf-c,-lprotobuf-c)
build_pcre2 = $(configure) --enable-jit && $(MAKE) libpcre2-8.la && \
	$(MAKE) install-libLTLIBRARIES lib_LTLIBRARIES=libpcre2-8.la install-nodist_includeHEADERS \
	    install-pkgconfigDATA
build_readline = $(configure) --disable-install-examples bash_cv_termcap_lib=libtinfo && \
	$(MAKE) install-static && $(call describe,readline,-lreadline -lncursesw)
# Few containers have descriptions of terminals, so those of the usual ones are built in.
build_ncurses = ./configure --prefix=$(prefix) --enable-widec --enable-overwrite --without-ada \
	    --without-cxx --without-cxx-binding --without-debug --without-gpm --without-dlsym \
	    --without-progs --without-tests --without-manpages --disable-db-install \
	    --with-default-terminfo-dir=/usr/share/terminfo \
	    --with-terminfo-dirs=/etc/terminfo:/lib/terminfo:/usr/share/terminfo \
	    --with-fallbacks=linux,screen,screen-256color,tmux,tmux-256color,vt100,xterm,xterm-256color && \
	$(MAKE) -C include install && $(MAKE) -C ncurses install && $(call describe,ncursesw,-lncursesw)
build_mimalloc = $(call plain,mimalloc,$(kernel) -Iinclude -DNDEBUG -DMI_MALLOC_OVERRIDE -fno-builtin \
	src/static.c,include/mimalloc.h)
build_libzstd = $(call plain,zstd,-DZSTD_DISABLE_ASM lib/common/*.c lib/decompress/*.c,lib/zstd*.h) && \
	$(call describe,libzstd,-lzstd)
build_lz4 = $(call plain,lz4,lib/*.c,lib/lz4*.h) && $(call describe,liblz4,-llz4)
build_yajl = ln -sfn src/api yajl && $(call plain,yajl,-I. $$(ls src/*.c | grep -v version),yajl/*.h,yajl) && \
	$(call describe,yajl,-lyajl)
build_libisal = $(MAKE) -f Makefile.unx lib CC="$(CC)" && cp bin/isa-l.a $(prefix)/lib/libisal.a && \
	install -Dm644 -t $(prefix)/include/isa-l include/*.h && $(call describe,libisal,-lisal)
build_libiberty = cd libiberty && $(configure) && $(MAKE) && cp libiberty.a $(prefix)/lib && \
	install -Dm644 -t $(prefix)/include/libiberty ../include/*.h
build_libmicrohttpd = $(configure) --disable-https --disable-doc --disable-examples --disable-curl \
	    --disable-bauth --disable-dauth --disable-postprocessor --disable-httpupgrade && \
	$(MAKE) install
build_openssl = ./config --prefix=$(prefix) --libdir=lib --openssldir=/etc/ssl no-shared no-tests \
	    no-dso no-engine no-module no-legacy no-secure-memory no-cmp no-cms no-ts no-srp no-dtls \
	    --with-rand-seed=getrandom && $(MAKE) install_dev
build_curl = $(configure) --with-openssl --with-zlib --with-ca-fallback --without-ca-path \
	    --with-ca-bundle=/etc/ssl/certs/ca-certificates.crt --disable-manual \
	    $(addprefix --without-,brotli zstd libpsl libidn2 librtmp nghttp2) \
	    $(addprefix --disable-,dict ftp gopher imap ldap mqtt ntlm pop3 rtsp smb smtp telnet tftp) && \
	$(MAKE) -C lib install && $(MAKE) -C include install && $(MAKE) install-pkgconfigDATA
# Only its tools and its disassemblers need argp, fts and obstack, which musl lacks.
elfutils_parts = libdw/libdw.a libebl/libebl.a backends/libebl_backends.a libdwelf/libdwelf.a libelf/libelf.a
elfutils_libraries = -ldw -lz $(foreach machine,i386 x86_64 riscv bpf,-Wl,--defsym=$(machine)_disasm=0)
build_elfutils = CFLAGS="$(CFLAGS) -Wno-error $(kernel)" $(configure) --disable-nls \
	    --disable-debuginfod --disable-libdebuginfod --disable-demangler --without-zstd \
	    $(foreach call,argp_parse fts_close _obstack_free,ac_cv_search_$(call)='none required') && \
	$(MAKE) -C lib libeu.a am_libeu_a_OBJECTS='crc32.o error.o next_prime.o' && \
	$(MAKE) -C libdw known-dwarf.h && \
	$(foreach part,$(elfutils_parts),$(MAKE) -C $(dir $(part)) $(notdir $(part)) libdw_a_LIBADD= libdw_a_DEPENDENCIES= &&) \
	ar qcs libdw.a lib/*.o $(addsuffix *.o,$(dir $(elfutils_parts))) && cp libdw.a $(prefix)/lib && \
	cp libelf/libelf.h libelf/gelf.h libdw/dwarf.h $(prefix)/include && \
	install -Dm644 -t $(prefix)/include/elfutils libdw/libdw.h version.h && \
	$(call describe,libdw,$(elfutils_libraries))

elfutils.built: zlib.built kernel
mimalloc.built: kernel
curl.built: openssl.built zlib.built

# Linux's own headers, which musl-gcc hides along with glibc's.
kernel:
	mkdir $@ && ln -s /usr/include/linux /usr/include/asm-generic /usr/include/$$(gcc -dumpmachine)/asm $@

# One download at a time, because the first also fetches the list of sources.
%.built:
	@echo "building $*"
	+@(set -x && rm -rf sources/$* && mkdir -p sources/$* $(PKG_CONFIG_LIBDIR) && cd sources/$* && \
	    flock .. $(abspath $(here))/debian ../apt source source --download-only $* && \
	    dpkg-source --no-check -x *.dsc tree && cd tree && $(build_$*)) >$*.log 2>&1 || \
	    { tail -n 40 $*.log; exit 1; }
	@rm -rf sources/$* && touch $@
