// SPDX-License-Identifier: GPL-2.0-only
/* Usage: no_memory_reads COMMAND... It may not read other processes' memory, as under Yama. */
#include <errno.h>
#include <seccomp.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	if (seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(process_vm_readv), 0) ||
	    seccomp_load(filter))
		return 1;
	execvp(argv[1], argv + 1);
	return 127;
}
