/* SPDX-License-Identifier: GPL-2.0-only */
/* What is to be imported. */
#ifndef WPLAT_CAPTURE_IMPORT_IMPORT_REQUEST_H
#define WPLAT_CAPTURE_IMPORT_IMPORT_REQUEST_H

#include "capture/import/hardware_view.h"
#include "util/cursor.h"

typedef VEC(struct cursor) cursor_vec;

struct import_request {
	const char *name; /* for messages */
	struct cursor bytes;
	enum hardware_view view;
	/* For a folder, ->bytes are its file "data". */
	bool is_folder;
	cursor_vec parts;  /* data.0, data.1 and so on */
	char *kernel_list; /* the path of its copy of kallsyms, or NULL */
};

#endif
