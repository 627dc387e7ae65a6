/* SPDX-License-Identifier: GPL-2.0-only */
/* Flame graphs that no range applies to. One table has the frames of each scope in turn. */
#ifndef WPLAT_RENDER_HTML_HTML_FLAMES_H
#define WPLAT_RENDER_HTML_HTML_FLAMES_H

#include "analysis/timeline/flame_walk.h"
#include "render/html/html_page.h"

/* That of sleep; or, under a filter by spans, that of their whole length. */
void html_flames_add(struct html_page *page, json_object *scopes);

/*
 * Adds to @all the frames under @root, which may be -1, with the room that one of @nr_scopes has.
 * If there are any, @object gets a member named @table, which says where they are.
 */
void html_flames_take(json_object *object, const char *table, const struct flame *flame, int root,
		      size_t nr_scopes, struct flame_walk *all);
void html_flames_put(struct html_page *page, const char *table, const struct flame *flame,
		     const struct flame_walk *all);

#endif
