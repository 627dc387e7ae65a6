// SPDX-License-Identifier: GPL-2.0-only
#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <sys/ttydefaults.h>
#include <unistd.h>
#include <wchar.h>

#include "render/format/style.h"
#include "render/tui/screen.h"
#include "util/text.h"

/* It comes last, since it has a macro for each capability. */
#include <term.h>
#undef columns

#define ESCAPE_DELAY_MS 50

enum {
	PAIR_SERIAL = 1,
	PAIR_PARALLEL
};

/* Their handlers may run only between two calls to ncurses, and on this thread. */
static void mask_signals(int how)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGTSTP);
	sigaddset(&set, SIGWINCH);
	pthread_sigmask(how, &set, NULL);
}

/* By its name, since a locale that came over ssh need not be installed here. */
static bool locale_is_utf8(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *name = getenv(variables[i]);

		if (name && *name)
			return MB_CUR_MAX > 1 &&
			       (strcasestr(name, "utf-8") || strcasestr(name, "utf8"));
	}
	return false;
}

static bool can_move_cursor(void)
{
	int status;
	bool can;

	if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
		return false;
	can = cursor_address;
	del_curterm(cur_term);
	return can;
}

struct error *screen_init(struct screen *screen)
{
	*screen = (struct screen){ .unicode = locale_is_utf8(), .colour = *style_for(stdout).bold };
	if (!isatty(STDOUT_FILENO))
		return error_create("standard output is not a terminal");
	if (!can_move_cursor())
		return error_create("a terminal with TERM='%s' cannot be drawn on",
				    getenv("TERM") ?: "");
	/* Standard input may be a recording, or a command's. */
	screen->keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	if (!screen->keyboard)
		return error_from_errno("cannot read keys from /dev/tty");
	mask_signals(SIG_BLOCK);
	return NULL;
}

struct error *screen_enter(struct screen *screen)
{
	screen->terminal = newterm(NULL, stdout, screen->keyboard);
	if (!screen->terminal)
		return error_create("cannot set up the terminal");
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	if (!getenv("ESCDELAY"))
		set_escdelay(ESCAPE_DELAY_MS);
	screen->colour =
		screen->colour && has_colors() && start_color() == OK && use_default_colors() == OK;
	if (screen->colour) {
		init_pair(PAIR_SERIAL, COLOR_YELLOW, -1);
		init_pair(PAIR_PARALLEL, COLOR_CYAN, -1);
	}
	return NULL;
}

void screen_deinit(struct screen *screen)
{
	if (screen->terminal) {
		endwin();
		delscreen(screen->terminal);
		signal(SIGTSTP, SIG_DFL);
		signal(SIGWINCH, SIG_DFL);
	}
	if (screen->keyboard && screen->keyboard != stdin)
		fclose(screen->keyboard);
	mask_signals(SIG_UNBLOCK);
	*screen = (struct screen){};
}

void screen_wait(const struct screen *screen, int fd)
{
	struct pollfd fds[] = { { .fd = fileno(screen->keyboard), .events = POLLIN },
				{ .fd = fd, .events = POLLIN } };
	sigset_t mask;

	pthread_sigmask(SIG_BLOCK, NULL, &mask);
	sigdelset(&mask, SIGTSTP);
	sigdelset(&mask, SIGWINCH);
	ppoll(fds, ARRAY_SIZE(fds), NULL, &mask);
}

static int translate(wint_t code)
{
	static const int presses[KEY_MAX] = {
		[KEY_UP] = PRESS_UP,	     [KEY_DOWN] = PRESS_DOWN,
		[KEY_LEFT] = PRESS_LEFT,     [KEY_RIGHT] = PRESS_RIGHT,
		[KEY_PPAGE] = PRESS_PAGE_UP, [KEY_NPAGE] = PRESS_PAGE_DOWN,
		[KEY_HOME] = PRESS_HOME,     [KEY_END] = PRESS_END,
		[KEY_BTAB] = PRESS_BACK_TAB, [KEY_BACKSPACE] = PRESS_ERASE,
		[KEY_F(1)] = PRESS_HELP,     [KEY_ENTER] = '\n',
	};

	return code < KEY_MAX && presses[code] ? presses[code] : PRESS_OTHER;
}

int screen_key(struct screen *screen)
{
	struct pollfd keyboard = { .fd = fileno(screen->keyboard) };
	wint_t code;
	int kind;

	if (poll(&keyboard, 1, 0) > 0)
		return PRESS_HANGUP;
	mask_signals(SIG_UNBLOCK);
	mask_signals(SIG_BLOCK);
	kind = get_wch(&code);
	if (kind == ERR)
		return PRESS_NONE;
	if (kind == KEY_CODE_YES)
		return translate(code);
	if (code == CTRL('L'))
		clearok(curscr, true);
	if (code == CERASE || code == '\b')
		return PRESS_ERASE;
	return code && code < PRESS_UP ? (int)code : PRESS_OTHER;
}

void screen_erase(struct screen *screen)
{
	erase();
	getmaxyx(stdscr, screen->rows, screen->columns);
}

static void set_look(const struct screen *screen, enum look look)
{
	attr_t attributes = (look & LOOK_BOLD ? A_BOLD : 0) | (look & LOOK_DIM ? A_DIM : 0) |
			    (look & LOOK_REVERSE ? A_REVERSE : 0) |
			    (look & LOOK_UNDERLINE ? A_UNDERLINE : 0);
	short pair = look & LOOK_SERIAL ? PAIR_SERIAL : look & LOOK_PARALLEL ? PAIR_PARALLEL : 0;

	attr_set(attributes, screen->colour ? pair : 0, NULL);
}

/* What this terminal can show of @text, in characters whose widths are all known. */
static wchar_t *widen(const struct screen *screen, const char *text)
{
	auto_free char *printable = text_printable(text);
	wchar_t *wide = xcalloc_array(4 * strlen(printable) + 1, sizeof(wchar_t)), *end = wide;

	for (const char *at = printable; *at;) {
		int length = mbtowc(end, at, MB_CUR_MAX);

		if (length == 1 || (length > 1 && screen->unicode && wcwidth(*end) >= 0)) {
			at += length;
			end++;
		} else {
			end += swprintf(end, 5, L"\\x%02x", (u8)*at++);
		}
	}
	return wide;
}

int screen_width(const struct screen *screen, const char *text)
{
	auto_free wchar_t *wide = widen(screen, text);

	return wcswidth(wide, wcslen(wide));
}

int screen_put(struct screen *screen, int row, int column, int end, enum look look,
	       const char *text)
{
	auto_free wchar_t *wide = widen(screen, text);
	int room = MIN(end, screen->columns) - column, used = 0;
	size_t count = wcslen(wide);

	if (room <= 0 || move(row, column) == ERR)
		return column;
	if (wcswidth(wide, count) > room) {
		for (count = 0; used + wcwidth(wide[count]) < room; count++)
			used += wcwidth(wide[count]);
		wide[count++] = screen->unicode ? L'…' : L'~';
	}
	set_look(screen, look);
	addnwstr(wide, (int)count);
	return column + wcswidth(wide, count);
}

void screen_fill_row(struct screen *screen, int row, enum look look)
{
	auto_free char *blanks = xformat("%*s", screen->columns, "");

	screen_put(screen, row, 0, screen->columns, look, blanks);
}

void screen_show(struct screen *screen)
{
	refresh();
}
