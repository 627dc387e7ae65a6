# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Sourced before each script that lab.py runs. The shell and the recorders keep to CPU 0, which
# leaves the others to the workloads.
set -e
# Unpacking the C library's debug file takes an emulated CPU seconds.
export WPLAT_DEBUG_PATH=
CG=${CGROUP_MOUNT:-/sys/fs/cgroup}
taskset -pc 0 "$BASHPID" >/dev/null

cgroups() { for name; do mkdir -p "$CG/$name"; done; }

record() { wplat record --engine "${ENGINE:-module}" "$@"; }

# start FILE OPTIONS...: records in the background, and returns once that is live.
start() {
	wplat record --engine "${ENGINE:-module}" -o "$@" &
	recorder=$!
	recorders+=("$recorder")
	until [ -e "$1" ]; do
		kill -0 "$recorder"
		sleep 0.05
	done
}

finish() {
	kill -INT "${recorders[@]}"
	for recorder in "${recorders[@]}"; do wait "$recorder"; done
	recorders=()
}

# stage NAME ACTIONS...: starts play, and returns when it reaches the action "hold".
# `go NAME` lets it continue. Its pid is in $NAME.
stage() {
	local name=$1 words=() word
	shift
	mkfifo "$name.gate"
	for word; do
		if [ "$word" = hold ]; then
			words+=("touch=$name.ready" "gate=$name.gate")
		else
			words+=("$word")
		fi
	done
	play "${words[@]}" >>played &
	printf -v "$name" %s $!
	until [ -e "$name.ready" ]; do sleep 0.05; done
}

go() { for name; do : >"$name.gate"; done; }

# limit_sample_rate HZ: sets the kernel's limit until the script ends.
limit_sample_rate() {
	rate_limit=/proc/sys/kernel/perf_event_max_sample_rate
	usual_rate=$(<"$rate_limit")
	trap 'echo "$usual_rate" >"$rate_limit"' EXIT
	echo "$1" >"$rate_limit"
}

# trace_switches CPU_MASK COMMAND...: ftrace's own list of those CPUs' switches, for Lab.traced_ns().
trace_switches() {
	local instance=/sys/kernel/tracing/instances/lab$BASHPID
	mkdir "$instance"
	echo mono >"$instance/trace_clock"
	echo "$1" >"$instance/tracing_cpumask"
	echo sched_switch >"$instance/set_event"
	"${@:2}"
	echo 0 >"$instance/tracing_on"
	cat "$instance/trace" >switches
	rmdir "$instance"
}
