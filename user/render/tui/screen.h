/* SPDX-License-Identifier: GPL-2.0-only */
/* A whole terminal to draw on, and its keys. Nothing else knows of ncurses. */
#ifndef WPLAT_RENDER_TUI_SCREEN_H
#define WPLAT_RENDER_TUI_SCREEN_H

#include <stdio.h>

#include "util/error.h"

enum look {
	LOOK_PLAIN = 0,
	LOOK_BOLD = 1 << 0,
	LOOK_DIM = 1 << 1,
	LOOK_REVERSE = 1 << 2,
	LOOK_UNDERLINE = 1 << 3,
	LOOK_SERIAL = 1 << 4, /* these two are colours */
	LOOK_PARALLEL = 1 << 5,
};

/* A key is a character, or one of these. */
enum press {
	PRESS_NONE = 0,
	PRESS_ESCAPE = 0x1b,
	PRESS_UP = 0x110000,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_BACK_TAB,
	PRESS_ERASE,
	PRESS_HELP,
	PRESS_OTHER, /* or a change of size */
	PRESS_HANGUP,
};

struct screen {
	void *terminal;
	FILE *keyboard;
	bool unicode;
	bool colour;
	int rows; /* as of screen_erase() */
	int columns;
};

/*
 * Checks that standard output is a terminal that will do, and leaves it as it is. Threads must be
 * made after this, since it blocks the signals that ncurses handles. Follow it with
 * screen_deinit(), whether or not it succeeds.
 */
struct error *screen_init(struct screen *screen);
struct error *screen_enter(struct screen *screen);
/* Puts the terminal back as it was. It can be repeated. */
void screen_deinit(struct screen *screen);

/* Sleeps until there may be a key, or @fd is readable. */
void screen_wait(const struct screen *screen, int fd);
/* Never waits. */
int screen_key(struct screen *screen);

void screen_erase(struct screen *screen);
/* Any bytes may be in @text. It is cut short at column @end. Returns the column after it. */
int screen_put(struct screen *screen, int row, int column, int end, enum look look,
	       const char *text);
int screen_width(const struct screen *screen, const char *text);
void screen_fill_row(struct screen *screen, int row, enum look look);
void screen_show(struct screen *screen);

#endif
