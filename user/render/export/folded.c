// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/flame.h"
#include "render/export/folded.h"
#include "render/format/spelling.h"

struct folder {
	FILE *out;
	struct spelling spelling;
	byte_vec line;
	VEC(size_t) ends; /* of each frame in the line */
};

static char *spell_frame(const char *name)
{
	return spell_replacing(spell_field(name), ';', ':');
}

static void put_box(const struct flame_box *box, void *context)
{
	struct folder *folder = context;
	const char *name = spelling_of(&folder->spelling, box->name);

	folder->ends.count = box->depth;
	folder->line.count = box->depth ? folder->ends.at[box->depth - 1] : 0;
	bytes_append(&folder->line, ";", box->depth > 0);
	bytes_append(&folder->line, name, strlen(name));
	*vec_push(&folder->ends) = folder->line.count;
	if (!box->self)
		return;
	fwrite(folder->line.at, 1, folder->line.count, folder->out);
	fprintf(folder->out, " %llu\n", box->self);
}

void folded_write(FILE *out, struct selection *selection, enum metric metric)
{
	struct folder folder = { .out = out, .spelling = { &selection->names, spell_frame, {} } };
	struct flame flame;

	flame_init(&flame, selection, metric);
	flame_for_each_box(&flame, 0, put_box, &folder);
	flame_deinit(&flame);
	spelling_deinit(&folder.spelling);
	vec_deinit(&folder.line);
	vec_deinit(&folder.ends);
}
