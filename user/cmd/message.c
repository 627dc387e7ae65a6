// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "cmd/message.h"
#include "render/format/style.h"
#include "util/text.h"

#define ERASE_LINE "\033[K"
#define SAVE_TITLE "\033[22;2t"
#define RESTORE_TITLE "\033[23;2t"

static const char *undo_progress;
static struct keeping {
	note_vec *notes;
	const char *topic;
	bool is_quiet;
} keeping;

void message_keep(note_vec *notes)
{
	keeping = (struct keeping){ .notes = notes };
}

void message_only_keep(note_vec *notes, const char *topic)
{
	keeping = (struct keeping){ notes, topic, true };
}

static void keep(const char *text, const char *remedy, bool is_warning)
{
	if (!keeping.notes)
		return;
	vec_for_each(note, keeping.notes)
		if (!strcmp(note->text, text))
			return;
	*vec_push(keeping.notes) =
		(struct note){ xformat("%s", text), remedy ? xformat("%s", remedy) : NULL,
			       keeping.topic, is_warning };
}

void message_clear_progress(void)
{
	if (undo_progress)
		fputs(undo_progress, stderr);
	undo_progress = NULL;
}

static void put_line(const char *prefix, const char *text)
{
	auto_free char *printable = text_printable(text);

	message_clear_progress();
	fprintf(stderr, "%s%s\n", prefix, printable);
}

void message_note(const char *format, ...)
{
	auto_free char *text = NULL;
	va_list args;

	va_start(args, format);
	text = xformat_list(format, args);
	va_end(args);
	keep(text, NULL, false);
	if (!keeping.is_quiet)
		put_line("wplat: ", text);
}

static void put_error(const char *prefix, struct error *error)
{
	put_line(prefix, error->message);
	for (char *rest = error->remedy, *line; (line = strsep(&rest, "\n"));)
		put_line("  ", line);
	error_destroy(error);
}

void message_warn(struct error *error)
{
	keep(error->message, error->remedy, true);
	if (keeping.is_quiet)
		error_destroy(error);
	else
		put_error("wplat: warning: ", error);
}

void message_error(struct error *error)
{
	put_error("wplat: ", error);
}

void message_check(struct error *error)
{
	if (!error)
		return;
	message_error(error);
	exit(EXIT_FAILURE);
}

void message_losses(const u64 losses[NR_LOSS_CAUSES])
{
	for (int cause = 0; cause < NR_LOSS_CAUSES; cause++)
		if (losses[cause] && loss_infos[cause].remedy)
			message_warn(
				error_remedy(error_create("%s %s", style_count(losses[cause]).text,
							  loss_infos[cause].what),
					     "%s", loss_infos[cause].remedy));
}

/* The cursor is left at the start of the line, and a job in the background shows nothing. */
void message_progress(bool in_title, const char *format, ...)
{
	auto_free char *text = NULL;
	va_list args;

	if (tcgetpgrp(STDERR_FILENO) != getpgrp() || !strcmp(getenv("TERM") ?: "", "dumb"))
		return;
	va_start(args, format);
	text = xformat_list(format, args);
	va_end(args);
	if (in_title)
		fprintf(stderr, "%s\033]2;wplat: %s\a", undo_progress ? "" : SAVE_TITLE, text);
	else
		fprintf(stderr, "wplat: %s" ERASE_LINE "\r", text);
	undo_progress = in_title ? RESTORE_TITLE : ERASE_LINE;
}
