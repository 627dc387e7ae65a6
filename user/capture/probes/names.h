/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the functions that a typed name means, or the names that are nearest to it. */
#ifndef WPLAT_CAPTURE_PROBES_NAMES_H
#define WPLAT_CAPTURE_PROBES_NAMES_H

#include "capture/probes/code_file.h"
#include "util/error.h"

#define MAX_CANDIDATES 6

/*
 * Adds each copy of the function, and none of their cold parts. With @loosely, the name may lack
 * its namespace, class or package. It fails only if the name means several functions.
 */
struct error *names_find(struct code_file *file, const char *typed, bool loosely,
			 named_function_vec *found);
/* Whether @typed could mean the function whose symbol is @name. */
bool name_matches(const char *typed, const char *name);
/* The word in @typed that every such symbol contains, or "". The caller frees it. */
char *name_last_word(const char *typed);

/* The nearest first. All zeros is an empty list. */
struct candidates {
	size_t count;
	struct candidate {
		char *name;
		size_t distance;
	} at[MAX_CANDIDATES];
};

void candidates_add(struct candidates *candidates, const char *shown, size_t distance);
/* Adds @shown if @name is near @typed. */
void candidates_offer(struct candidates *candidates, const char *typed, const char *name,
		      const char *shown);
/* @with_file is for a library that the user did not name: only very near names count there. */
void candidates_offer_functions(struct candidates *candidates, struct code_file *file,
				const char *typed, bool with_file);
/* With commas between them. The caller frees it. */
char *candidates_join(const struct candidates *candidates);
void candidates_deinit(struct candidates *candidates);

/* Adds an @item to a list in words, which may be NULL. */
void list_append(char **list, const char *separator, const char *item);

#endif
