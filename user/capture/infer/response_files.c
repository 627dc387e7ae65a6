// SPDX-License-Identifier: GPL-2.0-only
#include <wplat/uapi.h>

#include "capture/infer/local_file.h"
#include "capture/infer/response_files.h"
#include "util/libiberty.h"
#include "util/stall.h"

/* For one command. A response file can name others, and itself. */
#define MAX_FILES 16
/* Above any process id, which the other callers use. */
#define STALL_KEY (1ULL << 32)

struct expansion {
	word_list words;
	enum tool tool;
	struct launch launch;
	u32 nr_files;
	size_t nr_bytes;
};

static bool takes_response_files(enum tool tool)
{
	return tool >= TOOL_COMPILER && tool <= TOOL_ARCHIVER;
}

static void add_word(struct expansion *expansion, const char *word);

static void add_text(struct expansion *expansion, char *text)
{
	char **words;

	if (expansion->tool == TOOL_RUSTC || expansion->tool == TOOL_GO) {
		for (char *line; (line = strsep(&text, "\n"));)
			if (*line)
				add_word(expansion, line);
		return;
	}
	words = buildargv(text);
	for (char **word = words; *word; word++)
		if (**word)
			add_word(expansion, *word);
	freeargv(words);
}

static void add_word(struct expansion *expansion, const char *word)
{
	auto_free char *path = NULL, *text = NULL;

	if (*word == '@' && expansion->nr_files++ < MAX_FILES &&
	    expansion->nr_bytes < LOCAL_FILE_MAX_TEXT)
		path = path_join(expansion->launch.folder, word + 1);
	text = path ? local_file_read(path, expansion->launch.user, expansion->launch.time) : NULL;
	if (!text) {
		*vec_push(&expansion->words) = xformat("%s", word);
		return;
	}
	expansion->nr_bytes += strlen(text);
	add_text(expansion, text);
}

void response_files_expand(word_list *words, struct launch launch)
{
	struct expansion expansion = { .launch = launch };

	expansion.tool = words->count ? tool_of(words->at[0]) : TOOL_OTHER;
	if (!takes_response_files(expansion.tool))
		return;
	*vec_push(&expansion.words) = xformat("%s", words->at[0]);
	for (size_t i = 1; i < words->count; i++)
		add_word(&expansion, words->at[i]);
	words_deinit(words);
	*words = expansion.words;
}

struct request {
	word_list words;
	struct launch launch;
	char *folder; /* a copy, since a call that stalls outlives its caller */
};

static void run(void *data)
{
	struct request *request = data;

	response_files_expand(&request->words, request->launch);
}

static void discard(void *data)
{
	struct request *request = data;

	words_deinit(&request->words);
	free(request->folder);
	free(request);
}

bool response_files_are_named(const char *args, size_t size)
{
	return size && memmem(args, size, "\0@", 2) && takes_response_files(tool_of(args));
}

bool response_files_expand_args(byte_vec *expanded, const char *args, size_t size,
				struct launch launch)
{
	struct request *request;

	if (!response_files_are_named(args, size))
		return false;
	request = xnew(struct request);
	words_add_args(&request->words, args, size);
	request->folder = launch.folder ? xformat("%s", launch.folder) : NULL;
	request->launch = (struct launch){ launch.time, request->folder, launch.user };
	if (!stall_call_in_thread(STALL_KEY, run, discard, request))
		return false;
	vec_for_each(word, &request->words)
		bytes_append(expanded, *word, strlen(*word) + 1);
	discard(request);
	if (expanded->count > WPLAT_MAX_ARGS_BYTES)
		vec_deinit(expanded);
	return expanded->count;
}
