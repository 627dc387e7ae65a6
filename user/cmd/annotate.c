// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/input.h"
#include "cmd/verbs.h"
#include "render/format/style.h"
#include "render/text/annotation_table.h"

#define DEFAULT_LIMIT 1
#define MAX_NOTES 3

enum {
	OPTION_BINARY = 0x100,
	OPTION_PREFIX,
	OPTION_OBJDUMP,
	OPTION_PERCENT_LIMIT,
	OPTION_FULL,
	OPTION_JSON,
	OPTION_NO_EFFECT
};

static const struct option_spec options[] = {
	{ 's', "symbol", "SYMBOL", "the function (default: the one with the most wall time)" },
	{ OPTION_PERCENT_LIMIT, "percent-limit", "N",
	  "show what is near code with N% of the function's time (default 1)" },
	{ OPTION_FULL, "full", NULL, "show the whole function" },
	{ OPTION_BINARY, "binary", "FILE", "a copy of the binary that was recorded" },
	{ OPTION_PREFIX, "prefix", "DIR", "look for the sources under this folder first" },
	{ 'M', "disassembler-style", "STYLE", "for objdump's -M, such as intel" },
	{ OPTION_OBJDUMP, "objdump", "FILE", "another objdump to run" },
	{ OPTION_JSON, "json", NULL, "print one JSON object" },
	{ OPTION_NO_EFFECT, "stdio", NULL, NULL },
	{},
};

struct request {
	struct input input;
	struct table stacks;
	const char *name;
	struct listing_request code;
	double percent_limit;
	bool full;
	bool json;
};

static void parse(struct request *request, struct cmdline *line)
{
	for (int key; (key = cmdline_next(line));) {
		if (key == 's')
			request->name = line->value;
		else if (key == OPTION_PERCENT_LIMIT)
			request->percent_limit = cmdline_percent(line, line->value);
		else if (key == OPTION_FULL)
			request->full = true;
		else if (key == OPTION_BINARY)
			request->code.path = line->value;
		else if (key == OPTION_PREFIX)
			request->code.prefix = line->value;
		else if (key == 'M')
			request->code.objdump.style = line->value;
		else if (key == OPTION_OBJDUMP)
			request->code.objdump.program = line->value;
		else if (key == OPTION_JSON)
			request->json = true;
		else
			input_take_option(&request->input, line, key);
	}
	request->name = request->name ?: cmdline_take_word(line);
	cmdline_expect_end(line);
	if (request->name && !*request->name)
		cmdline_refuse(line, "the function's name is empty");
}

static struct error *check_has_file(const struct selection *selection,
				    const struct sampled_function *function)
{
	const struct dso *dso = sampled_function_dso(function, selection->rec);
	const char *path = recording_string(selection->rec, dso->path);
	const char *name = names_text(&selection->names, function->name);

	if (dso->flags & DSO_INTERPRETED && *path != '[')
		return NULL;
	if (*path != '/' || dso->flags & (DSO_KERNEL | DSO_GENERATED))
		return error_remedy(error_create("%s is in %s, which has no file to disassemble",
						 name, *path ? path : "no known mapping"),
				    "see what calls it with: wplat report -g -S '%s'", name);
	if (dso->flags & DSO_UNREADABLE)
		return error_remedy(error_create("%s could not be read when it was recorded", path),
				    "record again, while it is there and readable");
	return NULL;
}

static void describe_code(struct listing_request *code, const struct recording *rec,
			  const struct sampled_function *function)
{
	const struct dso *dso = sampled_function_dso(function, rec);
	u64 date = recording_date_at(rec, rec->ended);

	/* The date of a copy says nothing. */
	if (!code->path && date)
		code->recorded = (time_t)(date / NS_PER_S + 1);
	code->path = code->path ?: recording_string(rec, dso->path);
	code->build_id = recording_string(rec, dso->build_id);
	code->start = rec->symbols.at[function->symbol].address;
	code->last = function->last_address;
}

static void note_others(const struct request *request, const sampled_function_vec *functions)
{
	const struct selection *selection = &request->input.selection;
	const struct recording *rec = selection->rec;
	enum metric metric = metric_of_overhead(rec);

	if (functions->at->hosts)
		message_note("%s is inlined, so this is the function that holds most of it",
			     request->name);
	for (size_t i = 1; request->name && i < MIN(functions->count, MAX_NOTES + 1); i++) {
		const struct sampled_function *other = &functions->at[i];

		message_note(
			"it is also in %s of %s, in the scope %s, with %s%s: choose by name, --dsos or --scope",
			names_text(&selection->names, other->name),
			recording_string(rec, sampled_function_dso(other, rec)->path),
			recording_string(rec, selection_scope(selection, other->place)->name),
			style_cost(metric, other->measure.cost.of[metric]).text,
			metric == METRIC_CPU ? " of CPU time" : " events");
	}
}

static void note_doubts(const struct listing_request *code, const struct listing *listing)
{
	time_t made = listing->of_script ? code->recorded : listing->built;
	size_t notes = 0;

	if (!*code->build_id && !listing->of_script)
		message_warn(error_remedy(
			error_create(
				"%s has no build id, so it may not be the binary that was recorded",
				code->path),
			"link it with -Wl,--build-id"));
	if (!listing->files.count)
		message_note(
			"it has no source lines: build it with -g, or install its debug symbols");
	vec_for_each(file, &listing->files) {
		if (!file->text && notes++ < MAX_NOTES)
			message_note("cannot find %s: give the sources' folder with --prefix",
				     file->path);
		else if (file->text && made && file->changed > made && notes++ < MAX_NOTES)
			message_warn(error_create(
				"%s is newer than the %s, so its lines may have moved", file->path,
				listing->of_script ? "recording" : "binary"));
	}
}

static void show(struct request *request, const struct sampled_function *function)
{
	struct annotation annotation;
	struct listing listing;

	message_check(check_has_file(&request->input.selection, function));
	describe_code(&request->code, &request->input.rec, function);
	if (sampled_function_dso(function, &request->input.rec)->flags & DSO_INTERPRETED)
		listing_init_script(&listing, &request->code);
	else
		message_check(listing_init(&listing, &request->code));
	annotation_init(&annotation, &request->input.selection, &request->stacks, function,
			&listing, request->percent_limit, request->full || request->json);
	(request->json ? annotation_json_write : annotation_text_write)(stdout, &annotation);
	fflush(stdout);
	note_doubts(&request->code, &listing);
	annotation_deinit(&annotation);
	listing_deinit(&listing);
}

static int run_annotate(struct cmdline *line)
{
	struct request request = { .percent_limit = DEFAULT_LIMIT };
	sampled_function_vec functions = {};

	parse(&request, line);
	input_open(&request.input, false);
	sampled_functions_query(&request.stacks, &request.input.selection);
	message_check(sampled_functions_find(&request.input.selection, &request.stacks,
					     request.name, &functions));
	show(&request, functions.at);
	note_others(&request, &functions);
	vec_deinit(&functions);
	table_deinit(&request.stacks);
	input_close(&request.input);
	return EXIT_SUCCESS;
}

const struct verb annotate_verb = {
	.name = "annotate",
	.summary = "show a function's source lines and instructions, with their time",
	.usage = "[OPTIONS] [SYMBOL]",
	.examples =
		"  wplat annotate                           the function with the most wall time\n"
		"  wplat annotate luaV_execute              that function\n"
		"  wplat annotate deflate --parallelism 1   only while it ran alone\n",
	.description =
		"Shares a function's own wall and CPU time out among its source lines and its instructions, and shows the hot ones with what is around them. Code that was inlined into it counts under its own file and line.\n"
		"It reads the binary from its recorded path or from --binary, and refuses one whose build id is not the recorded one. It runs objdump to disassemble it.",
	.sample =
		"$ wplat annotate --percent-limit 30\n"
		"longest_match in /src/zlib/minigzip\n"
		"621 ms wall (20.4% of the elapsed time), 621 ms CPU (92.3%), 621 samples\n"
		"hottest line: deflate.c:1374\n"
		"\n"
		"    Wall   Share       CPU   Share  Samples      Line  /src/zlib/deflate.c\n"
		"                                                 1372  #else /* UNALIGNED_OK */\n"
		"                                                 1373\n"
		"  451 ms   72.6%    451 ms   72.6%      451      1374          if (match[best_len]     != scan_end  ||\n"
		"  1.0 ms    0.2%    1.0 ms    0.2%        1      1375              match[best_len - 1] != scan_end1 ||\n"
		"  3.0 ms    0.5%    3.0 ms    0.5%        3      1376              *match              != *scan     ||\n"
		"  166 ms   26.7%    166 ms   26.7%      166            [elsewhere in the function]\n"
		"\n"
		"    Wall   Share       CPU   Share  Samples   Address  Instruction\n"
		"                                                 3db1  mov    %ecx,%edx                              deflate.c:1328\n"
		"                                                 3db3  movslq %eax,%rdi                              deflate.c:1374\n"
		"                                                 3db6  add    %r9,%rdx                               deflate.c:1328\n"
		"  7.0 ms    1.1%    7.0 ms    1.1%        7      3db9  cmp    %r10b,(%rdx,%rdi,1)                    deflate.c:1374\n"
		"  409 ms   65.9%    409 ms   65.9%      409      3dbd  jne    3d98 <longest_match+0x98>              deflate.c:1374\n"
		"                                                 3dbf  cmp    %r13b,-0x1(%rdx,%rdi,1)                deflate.c:1374\n"
		"   35 ms    5.6%     35 ms    5.6%       35      3dc4  jne    3d98 <longest_match+0x98>              deflate.c:1374\n"
		"                                                 3dc6  movzbl (%r12),%edi                            deflate.c:1375\n"
		"  1.0 ms    0.2%    1.0 ms    0.2%        1      3dcb  cmp    %dil,(%rdx)                            deflate.c:1375\n"
		"  169 ms   27.2%    169 ms   27.2%      169            [elsewhere in the function]\n",
	.options =
		(const struct option_spec *const[]){ input_options, options, filter_options, NULL },
	.run = run_annotate,
};
