# SPDX-License-Identifier: GPL-2.0-only

obj-m := wplat.o
wplat-y := $(addprefix kmod/, main.o device.o netlink.o config.o recording.o target.o pool.o \
	scope.o account.o thread.o roster.o cpu.o checkpoint.o probes.o hotplug.o events.o \
	sampler.o wait.o stack.o ring.o)

ccflags-y := -I$(src)/include -I$(obj)/kmod/compat -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# For tests only: takes samples from real NMIs, aimed at the worst moments.
wplat-$(CONFIG_WPLAT_DEBUG) += kmod/compat/nmi.o
ccflags-$(CONFIG_WPLAT_DEBUG) += -DCONFIG_WPLAT_DEBUG

# The compiler, not the version number, says what this kernel has.
quiet_cmd_features = PROBE   $@
      cmd_features = $(CONFIG_SHELL) $(src)/kmod/compat/probe.sh $(src)/kmod/compat/probes $@ \
	$(CC) $(filter-out -Wp%,$(c_flags))

$(obj)/kmod/compat/features.h: $(wildcard $(src)/kmod/compat/probes/*.c) FORCE
	$(call if_changed,features)

$(addprefix $(obj)/,$(wplat-y)): $(obj)/kmod/compat/features.h
targets += kmod/compat/features.h
clean-files += kmod/compat/features.h
