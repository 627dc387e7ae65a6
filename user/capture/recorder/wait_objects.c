// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <zlib.h>

#include "capture/base/syscalls.h"
#include "capture/recorder/wait_objects.h"

/* The writer keeps every name, and a server may see a new peer with each request. */
#define MAX_OBJECTS (1U << 19)
/* A program can ask for any number. */
#define MAX_SYSCALL 4096

void wait_objects_deinit(struct wait_objects *objects)
{
	recent_deinit(&objects->ids);
	map_deinit(&objects->syscalls);
}

u32 wait_objects_find(struct wait_objects *objects, enum wait_object_kind kind, u64 key)
{
	return recent_get(&objects->ids, recent_key(kind, key));
}

static u32 write_object(struct wait_objects *objects, enum wait_object_kind kind, u64 key,
			const char *name)
{
	objects->count++;
	return writer_wait_object(objects->writer,
				  &(struct wait_object){ kind, writer_string(objects->writer, name),
							 objects->with_keys ? key : 0 });
}

u32 wait_objects_add(struct wait_objects *objects, enum wait_object_kind kind, u64 key,
		     const char *name)
{
	u32 id;

	if (objects->count >= MAX_OBJECTS) {
		if (!objects->overflow[kind])
			objects->overflow[kind] = write_object(objects, kind, 0, "[overflow]");
		return objects->overflow[kind];
	}
	id = write_object(objects, kind, recent_key(kind, key), name);
	recent_set(&objects->ids, recent_key(kind, key), id);
	return id;
}

u32 wait_objects_named(struct wait_objects *objects, enum wait_object_kind kind, u64 number,
		       const char *name)
{
	size_t length = strlen(name);
	u64 key = recent_key(number, length << 32 | crc32_z(0, (const u8 *)name, length));

	return wait_objects_find(objects, kind, key) ?: wait_objects_add(objects, kind, key, name);
}

u32 wait_objects_of_call(struct wait_objects *objects, const struct wplat_call *call,
			 const char *name)
{
	static const struct {
		enum wait_object_kind kind;
		const char *label; /* for one that has no name */
	} kinds[] = {
		[WPLAT_OBJECT_OTHER] = { OBJECT_OTHER, "inode" },
		[WPLAT_OBJECT_FILE] = { OBJECT_FILE, "file" },
		[WPLAT_OBJECT_FILE_LOCK] = { OBJECT_FILE_LOCK, "file" },
		[WPLAT_OBJECT_PIPE] = { OBJECT_PIPE, "pipe" },
		[WPLAT_OBJECT_SOCKET] = { OBJECT_SOCKET, "socket" },
		[WPLAT_OBJECT_KERNEL_LOCK] = { OBJECT_KERNEL_LOCK, NULL },
	};
	u32 type = call->object < ARRAY_SIZE(kinds) ? call->object : WPLAT_OBJECT_OTHER;
	enum wait_object_kind kind = kinds[type].kind;
	char text[48];
	u32 id;

	if (type == WPLAT_OBJECT_NONE)
		return 0;
	if (*name)
		return wait_objects_named(objects, kind, call->id, name);
	id = wait_objects_find(objects, kind, call->id);
	if (id)
		return id;
	if (kinds[type].label)
		snprintf(text, sizeof(text), "%s:[%llu]", kinds[type].label, call->id);
	else
		snprintf(text, sizeof(text), "0x%llx", call->id);
	return wait_objects_add(objects, kind, call->id, text);
}

u32 wait_objects_syscall(struct wait_objects *objects, const struct wplat_call *call)
{
	bool compat = call->flags & WPLAT_CALL_COMPAT, fault = call->syscall == WPLAT_SYSCALL_FAULT;
	u64 key = (u64)compat << 32 | (u32)call->syscall;
	u32 id = map_get(&objects->syscalls, key);

	if (!id && (fault || (u32)call->syscall < MAX_SYSCALL)) {
		auto_free char *name =
			fault ? xformat("[fault]") : syscall_name(call->syscall, compat);

		id = writer_string(objects->writer, name);
		map_set(&objects->syscalls, key, id);
	}
	return id;
}
