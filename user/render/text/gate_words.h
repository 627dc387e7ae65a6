/* SPDX-License-Identifier: GPL-2.0-only */
/* What the terminal and Markdown both say of a comparison of several runs. */
#ifndef WPLAT_RENDER_TEXT_GATE_WORDS_H
#define WPLAT_RENDER_TEXT_GATE_WORDS_H

#include "analysis/diff/gate.h"
#include "render/format/style.h"

struct gate_printer {
	FILE *out;
	const struct gate *gate;
	void (*put_name)(FILE *out, const char *name); /* so that it stays text */
	const char *note_start;
};

/* The value of one of a row's keys, for the caller to free. */
char *gate_cell_text(const struct run_set *set, const struct series *series, size_t column);
struct figure gate_time_text(double ns);
struct figure gate_change_text(double ns);
/* These two can be empty. */
struct figure gate_interval_text(const struct contrast *contrast);
struct figure gate_verdict_text(const struct gate_change *change);
struct figure gate_omitted_text(const struct gate_scope *scope);

/* These three do not end their last line. The first is such as "1.20 s slower (+6.0%, between...)". */
void gate_put_change(const struct gate_printer *printer, const struct gate_scope *scope);
void gate_put_counts(const struct gate_printer *printer, const struct gate_scope *scope);
/* With a limit: what follows "Fail:", "Pass:" or "Doubtful:". */
void gate_put_outcome(const struct gate_printer *printer, const struct gate_scope *scope);
const char *gate_outcome_title(enum gate_outcome outcome);
bool gate_has_notes(const struct gate *gate, const struct gate_scope *scope);
/* A line for each. */
void gate_put_notes(const struct gate_printer *printer, const struct gate_scope *scope);

#endif
