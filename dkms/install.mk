# SPDX-License-Identifier: GPL-2.0-only
# Installing and packaging. The Makefile includes this, and docs/install.md describes it.

VERSION = $(shell sed -n 's/^.define WPLAT_VERSION "\(.*\)"$$/\1/p' include/wplat/version.h)
RELEASE = wplat-$(VERSION)

# DKMS expects sources in /usr/src, so only a PREFIX that was asked for moves them.
SRCDIR := $(or $(PREFIX),/usr)/src
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/wplat
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
UNITDIR ?= $(PREFIX)/lib/systemd/system
SYSCONFDIR ?= $(if $(filter /usr,$(PREFIX)),/etc,$(PREFIX)/etc)
UNIT_OPTIONS = $(DESTDIR)$(SYSCONFDIR)/default/wplat

MODULE_SOURCES = Kbuild $(shell find kmod include -name '*.[ch]' -o -name '*.sh')

.PHONY: install uninstall dkms-install dkms-uninstall dist deb rpm test-packages

# Nothing is written under build/, so "sudo make install" leaves root no files there.
install: build/wplat
	install -D -m 755 build/wplat "$(DESTDIR)$(BINDIR)/wplat"
	install -D -m 644 README.md "$(DESTDIR)$(DOCDIR)/README.md"
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)/docs" docs/*.md docs/*.png
	install -d "$(DESTDIR)$(MANDIR)/man1" "$(DESTDIR)$(BASHDIR)" "$(DESTDIR)$(ZSHDIR)" \
		"$(DESTDIR)$(UNITDIR)"
	[ -e "$(UNIT_OPTIONS)" ] || install -D -m 644 systemd/wplat.default "$(UNIT_OPTIONS)"
	set -e; umask 022; \
	sed -e 's|@BINDIR@|$(BINDIR)|' -e 's|@DOCDIR@|$(DOCDIR)|' -e 's|@SYSCONFDIR@|$(SYSCONFDIR)|' \
		systemd/wplat.service.in >"$(DESTDIR)$(UNITDIR)/wplat.service"; \
	build/wplat help --completion bash >"$(DESTDIR)$(BASHDIR)/wplat"; \
	build/wplat help --completion zsh >"$(DESTDIR)$(ZSHDIR)/_wplat"; \
	build/wplat help --man >"$(DESTDIR)$(MANDIR)/man1/wplat.1"; \
	for verb in $$(build/wplat help --verbs); do \
		build/wplat help --man $$verb >"$(DESTDIR)$(MANDIR)/man1/wplat-$$verb.1"; \
	done

uninstall:
	$(RM) "$(DESTDIR)$(BINDIR)/wplat" "$(DESTDIR)$(BASHDIR)/wplat" "$(DESTDIR)$(ZSHDIR)/_wplat" \
		"$(DESTDIR)$(MANDIR)"/man1/wplat.1 "$(DESTDIR)$(MANDIR)"/man1/wplat-*.1 \
		"$(DESTDIR)$(DOCDIR)"/README.md "$(DESTDIR)$(DOCDIR)"/docs/*.md \
		"$(DESTDIR)$(DOCDIR)"/docs/*.png "$(DESTDIR)$(UNITDIR)/wplat.service"
	! cmp -s systemd/wplat.default "$(UNIT_OPTIONS)" || $(RM) "$(UNIT_OPTIONS)"
	for folder in "$(DESTDIR)$(DOCDIR)/docs" "$(DESTDIR)$(DOCDIR)"; do \
		[ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; \
	done

# With DESTDIR these two only stage and remove files.
dkms-install: dkms-uninstall
	@for file in $(MODULE_SOURCES); do \
		mode=644; [ ! -x $$file ] || mode=755; \
		install -D -m $$mode $$file "$(DESTDIR)$(SRCDIR)/$(RELEASE)/$$file" || exit; \
	done
	umask 022; sed 's/@VERSION@/$(VERSION)/' dkms/dkms.conf >"$(DESTDIR)$(SRCDIR)/$(RELEASE)/dkms.conf"
	$(if $(DESTDIR),,dkms/register add "$(SRCDIR)" $(VERSION))

dkms-uninstall:
	$(if $(DESTDIR),,dkms/register remove)
	$(RM) -r "$(DESTDIR)$(SRCDIR)/$(RELEASE)"

dist:
	@mkdir -p build
	git archive --prefix=$(RELEASE)/ -o build/$(RELEASE).tar.gz HEAD

deb:
	scripts/install-deps deb
	dkms/make-debs $(VERSION)

rpm:
	scripts/install-deps rpm
	dkms/make-rpms $(VERSION)

test-packages:
	scripts/install-deps test deb rpm packages
	$(MAKE) -j$$(nproc) tool build/tests/workloads/play
	$(MAKE) deb rpm
	$(PYTHON) -m pytest -v --durations=0 --exitfirst -n 2 --dist loadfile tests/packages
