# SPDX-License-Identifier: GPL-2.0-only
"""Set-up for a test in which the perf engine must see a move between cgroups at the next sample."""

# A sample names the cgroup of the perf_event controller. The kernel gives that to no cgroup but the
# root until the root's controllers have been changed once, as systemd does at boot.
ENABLE_CGROUP_IDS = "for sign in + -; do echo ${sign}pids >$CG/cgroup.subtree_control; done"
