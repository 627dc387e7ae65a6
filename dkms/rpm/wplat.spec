# SPDX-License-Identifier: GPL-2.0-only
# Package names are those of RHEL 9, with CRB and EPEL. make-rpms fills in what is between @ signs.

# Top-level asm embeds the pages, and link-time optimisation does not see what that defines.
%global _lto_cflags %{nil}
%global module_sources %{_usrsrc}/%{name}-%{version}
%global register %{_libexecdir}/%{name}/register
%global group_mark %{_rundir}/%{name}-had-group

Name:           wplat
Version:        @VERSION@
Release:        1%{?dist}
Summary:        Wall-clock profiler for commands, cgroups and whole systems
License:        GPL-2.0-only
Group:          Development/Tools
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  gcc
BuildRequires:  make
# It has libiberty.
BuildRequires:  binutils-devel
BuildRequires:  libpfm-devel
BuildRequires:  pkgconfig(capstone)
BuildRequires:  pkgconfig(json-c)
BuildRequires:  pkgconfig(libdw)
BuildRequires:  pkgconfig(libelf)
BuildRequires:  pkgconfig(libnl-genl-3.0)
BuildRequires:  pkgconfig(libseccomp)
BuildRequires:  pkgconfig(libzstd)
BuildRequires:  pkgconfig(ncursesw)
BuildRequires:  pkgconfig(zlib)

# The tool loads these on first use, so rpmbuild does not see them.
Requires:       libcapstone.so.%(pkg-config --modversion capstone | cut -d. -f1)()(64bit)
Requires:       libpfm.so.4()(64bit)
Requires(pre):  coreutils
Requires(post): coreutils
Requires(post): /usr/sbin/setcap
Recommends:     %{name}-dkms = %{version}-%{release}
Recommends:     binutils
Recommends:     kmod

%description
A CPU profile blames whatever runs on many cores, while people wait for
whatever runs alone. wplat counts the running threads of a command, a cgroup
or the machine, and shows where the elapsed seconds went.

This package has the tool. It records through the kernel module in wplat-dkms,
or else through perf events. A systemd unit, which is off until it is enabled,
keeps the machine's latest hours.

%package dkms
Summary:        Wall-clock profiler's kernel module, built by DKMS
Group:          System Environment/Kernel
BuildArch:      noarch
Requires:       dkms >= 2.8
Requires:       findutils
Requires:       gcc
Requires:       kmod
Requires:       make
Requires(preun): dkms
Requires(preun): kmod
Recommends:     %{name} = %{version}-%{release}

%description dkms
The module counts a scope's running threads at each context switch, which
makes wplat's times exact and cheap to take.

DKMS builds it for each kernel from 5.10 on whose kernel-devel is installed.

%prep
%setup -q

%build
%set_build_flags
%make_build tool

%install
%make_install dkms-install PREFIX=%{_prefix} SYSCONFDIR=%{_sysconfdir}
install -D -m 755 dkms/register %{buildroot}%{register}
# Debian's rpm does not compress them by itself.
gzip -9n %{buildroot}%{_mandir}/man1/*.1
# Where rpm makes no debuginfo package, it leaves the symbols in.
%{!?_enable_debug_packages:strip %{buildroot}%{_bindir}/%{name}}

%check
test "$(%{buildroot}%{_bindir}/%{name} --version | cut -d ' ' -f 2)" = %{version}

%pre
# An upgrade replaces the file, and with it the group, the mode and the capabilities. This exact
# owner and mode are how an administrator asks for them: see docs/install.md.
if [ "$(stat -c '%%U %%G %%a' %{_bindir}/%{name} 2>/dev/null)" = "root wplat 750" ]; then
    touch %{group_mark}
fi

%post
if [ -e %{group_mark} ]; then
    unlink %{group_mark}
    chgrp wplat %{_bindir}/%{name} && chmod 750 %{_bindir}/%{name} &&
        setcap cap_perfmon,cap_syslog=ep %{_bindir}/%{name} ||
        echo "wplat: the group wplat can no longer record without sudo" >&2
fi
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
fi

%preun
if [ "$1" = 0 ] && command -v systemctl >/dev/null; then
    systemctl --no-reload disable %{name}.service || :
    [ ! -d /run/systemd/system ] || systemctl stop %{name}.service || :
fi

%postun
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
    [ "$1" = 0 ] || systemctl try-restart %{name}.service || :
fi

%preun dkms
# In an upgrade too: the old version leaves DKMS here, while its sources are still there.
%{register} forget %{version} || :
[ "$1" != 0 ] || %{register} unload || :

%posttrans dkms
# Only now has the old package gone, and have the transaction's kernel headers arrived.
%{register} add %{_usrsrc} %{version} && %{register} reload

%files
%license LICENSE
%doc %{_docdir}/%{name}
%config(noreplace) %{_sysconfdir}/default/%{name}
%{_bindir}/%{name}
%{_prefix}/lib/systemd/system/%{name}.service
%{_mandir}/man1/%{name}*.1*
%dir %{_datadir}/bash-completion
%dir %{_datadir}/bash-completion/completions
%{_datadir}/bash-completion/completions/%{name}
%dir %{_datadir}/zsh
%dir %{_datadir}/zsh/site-functions
%{_datadir}/zsh/site-functions/_%{name}

%files dkms
%license LICENSE
%doc docs/install.md
%{module_sources}
%dir %{_libexecdir}/%{name}
%{register}

%changelog
* @DATE@ @MAINTAINER@ - @VERSION@-1
- Version @VERSION@.
