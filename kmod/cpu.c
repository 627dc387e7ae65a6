// SPDX-License-Identifier: GPL-2.0-only
#include "cpu.h"

/* @cpu is zeroed. One that is not present gets no ring. */
int wplat_cpu_init(struct wplat_cpu *cpu, unsigned int number, unsigned int ring_pages,
		   struct wplat_wakeup *wakeup)
{
	cpu->combiner_offset = number / WPLAT_COMBINER_CPUS * sizeof(struct wplat_combiner);
	wplat_wakeup_init_cpu(&cpu->wake, wakeup);
	if (!cpu_present(number))
		return 0;
	return wplat_ring_init(&cpu->ring, ring_pages, cpu_to_node(number));
}

/* Also undoes a failed or absent wplat_cpu_init(). */
void wplat_cpu_deinit(struct wplat_cpu *cpu)
{
	wplat_ring_deinit(&cpu->ring);
}

/* Hands over the whole record of @size bytes that is at the ring's cursor. */
void wplat_cpu_commit(struct wplat_cpu *cpu, size_t size)
{
	wplat_nmi_provoke();
	wplat_ring_publish(&cpu->ring.writer, size);
	if (wplat_ring_wants_reader(&cpu->ring))
		wplat_wakeup_send(&cpu->wake);
}

/* The same, once it has its header. The padding is old ring data, so no secret. */
void wplat_cpu_publish(struct wplat_cpu *cpu, struct wplat_record *record, u16 type, u16 flags,
		       size_t size)
{
	size = ALIGN(size, 8);
	*record = (struct wplat_record){ size, type, flags, wplat_now() };
	wplat_cpu_commit(cpu, size);
}
