// SPDX-License-Identifier: GPL-2.0-only
/* Checks Python's frames and the records that name them, and sends layouts. */
#include <err.h>
#include <unistd.h>

#include "client.h"

void put_layout(struct request *request, const char *path)
{
	int fd = open_to_read(path);
	char bytes[2 * sizeof(struct wplat_python)];
	ssize_t size = read(fd, bytes, sizeof(bytes));

	if (size < 0)
		err(1, "%s", path);
	close(fd);
	put(request, WPLAT_A_PYTHON, bytes, size);
}

size_t check_python_stack(const struct wplat_python_stack *stack)
{
	if (!stack->nr_frames || stack->nr_frames > WPLAT_PYTHON_MAX_FRAMES ||
	    stack->flags > WPLAT_PYTHON_CUT)
		errx(1, "a stack has %u Python frames", stack->nr_frames);
	return sizeof(*stack) + stack->nr_frames * sizeof(struct wplat_python_frame);
}

void log_python_stack(const struct wplat_python_stack *stack)
{
	const struct wplat_python_frame *frames = (const void *)(stack + 1);

	fprintf(rec.log, "\"cut\": %u, \"python\": [", stack->flags);
	for (__u32 i = 0; i < stack->nr_frames; i++)
		fprintf(rec.log, "%s%llu", i ? ", " : "", frames[i].code);
	fputs("], ", rec.log);
}

void take_python_code(const struct wplat_record_python_code *code)
{
	size_t parts = sizeof(*code) + code->name_bytes + code->file_bytes + code->lines_bytes;
	char name[WPLAT_PYTHON_MAX_TEXT + 1];

	if (code->header.size != (parts + 7) / 8 * 8 || !code->id ||
	    code->name_bytes > WPLAT_PYTHON_MAX_TEXT || code->file_bytes > WPLAT_PYTHON_MAX_TEXT ||
	    code->lines_bytes > WPLAT_PYTHON_MAX_LINES)
		errx(1, "a code object's record is damaged");
	if (!rec.log)
		return;
	snprintf(name, sizeof(name), "%.*s", code->name_bytes, (const char *)(code + 1));
	fputc('{', rec.log);
	log_text("name", name);
	fprintf(rec.log, "\"code\": %llu}\n", code->id);
}
