# SPDX-License-Identifier: GPL-2.0-only

obj-m := wplat.o
# From the top down: see "Source files" in docs/module.md.
wplat-y := $(addprefix kmod/, main.o netlink.o device.o probe_config.o config.o control.o \
	reclaim.o hotplug.o probes.o checkpoint.o \
	span.o switch.o sampler.o wait.o delay.o events.o python.o stack.o membership.o \
	recording.o cpu.o thread.o account.o scope.o \
	object.o waker.o sleep.o descriptor.o socket.o path.o syscall.o \
	runqueue.o target.o wakeup.o ring.o pool.o clock.o goroutine.o interpreter.o compat/lacks.o)
wplat-$(CONFIG_FSNOTIFY) += kmod/files.o kmod/marks.o
wplat-$(CONFIG_UPROBES) += kmod/uprobe.o
wplat-$(CONFIG_KRETPROBES) += kmod/kprobe.o

ccflags-y := -I$(src)/include -I$(obj)/kmod/compat -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'
# Kernels before 5.18 are C89, and those before 6.5 want declarations first.
ccflags-y += -std=gnu11 -Wno-declaration-after-statement

# For tests only: aims real NMIs at the worst moments, and makes CPUs meet at the ledger.
wplat-$(CONFIG_WPLAT_DEBUG) += kmod/compat/nmi.o kmod/contention.o
ccflags-$(CONFIG_WPLAT_DEBUG) += -DCONFIG_WPLAT_DEBUG

# The compiler, not the version number, says what this kernel has.
quiet_cmd_features = PROBE   $@
      cmd_features = $(CONFIG_SHELL) $(src)/kmod/compat/probe.sh $(src)/kmod/compat/probes $@ \
	$(CC) $(filter-out -Wp%,$(c_flags))

$(obj)/kmod/compat/features.h: $(wildcard $(src)/kmod/compat/probes/*.c) \
		$(src)/kmod/compat/probe.sh FORCE
	$(call if_changed,features)

$(addprefix $(obj)/,$(wplat-y)): $(obj)/kmod/compat/features.h
targets += kmod/compat/features.h
clean-files += kmod/compat/features.h
