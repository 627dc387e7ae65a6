// SPDX-License-Identifier: GPL-2.0-only
#include <arpa/inet.h>

#include "capture/base/sockets.h"
#include "util/file.h"

#define UNIX_LISTENS (1U << 16)

/* Returns how many there were, up to @most. The last takes the rest of the line. */
static size_t split_words(char *line, char **words, size_t most)
{
	size_t count = 0;

	for (; count < most && line && *(line += strspn(line, " ")); count++)
		words[count] = count + 1 < most ? strsep(&line, " ") : line;
	return count;
}

static void add(struct sockets *sockets, const char *inode, const char *name)
{
	map_set(&sockets->by_inode, strtoull(inode, NULL, 10),
		1ULL + interner_add_text(&sockets->names, name));
}

static u32 port_of(const char *end)
{
	end = strchr(end, ':');
	return end ? strtoul(end + 1, NULL, 16) : 0;
}

/* An end is "ADDRESS:PORT" in hexadecimal, with the address as 32-bit words lie in memory. */
static char *format_end(const char *end)
{
	size_t count = MIN(strcspn(end, ":") / 8, 4);
	char text[INET6_ADDRSTRLEN] = "";
	struct in6_addr address = {};

	for (size_t i = 0; i < count; i++) {
		auto_free char *word = xstrndup_text(end + 8 * i, 8);

		address.s6_addr32[i] = strtoul(word, NULL, 16);
	}
	if (count == 4 && !IN6_IS_ADDR_V4MAPPED(&address)) {
		inet_ntop(AF_INET6, &address, text, sizeof(text));
		return xformat("[%s]:%u", text, port_of(end));
	}
	inet_ntop(AF_INET, &address.s6_addr32[count == 4 ? 3 : 0], text, sizeof(text));
	return xformat("%s:%u", text, port_of(end));
}

/* A line is "SLOT: LOCAL REMOTE STATE QUEUES TIMER RETRIES UID TIMEOUT INODE ...". */
static void add_internet(struct sockets *sockets, const char *table, char *line)
{
	auto_free char *end = NULL, *name = NULL;
	char *words[10];
	bool connected;

	if (split_words(line, words, ARRAY_SIZE(words)) < ARRAY_SIZE(words))
		return;
	connected = port_of(words[2]);
	end = format_end(words[connected ? 2 : 1]);
	name = xformat("%.3s %s%s", table, connected ? "" : "listen ", end);
	add(sockets, words[9], name);
}

/* A line is "SLOT: REFERENCES PROTOCOL FLAGS TYPE STATE INODE PATH", with a path if it is bound. */
static void add_unix(struct sockets *sockets, const char *table, char *line)
{
	auto_free char *name = NULL;
	char *words[8] = {};

	if (split_words(line, words, ARRAY_SIZE(words)) < ARRAY_SIZE(words) - 1)
		return;
	name = xformat("%s%s%s%s", table,
		       strtoul(words[3], NULL, 16) & UNIX_LISTENS ? " listen" : "",
		       words[7] ? " " : "", words[7] ?: "");
	add(sockets, words[6], name);
}

static void read_tables(struct sockets *sockets, u32 pid)
{
	static const struct {
		const char *name;
		void (*add)(struct sockets *sockets, const char *table, char *line);
	} tables[] = {
		{ "tcp", add_internet },  { "tcp6", add_internet }, { "udp", add_internet },
		{ "udp6", add_internet }, { "unix", add_unix },
	};

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		auto_free char *text = file_read(NULL, "/proc/%u/net/%s", pid, tables[i].name);
		char *rest = text;

		strsep(&rest, "\n");
		for (char *line; (line = strsep(&rest, "\n"));)
			tables[i].add(sockets, tables[i].name, line);
	}
}

const char *sockets_name(struct sockets *sockets, u32 pid, u64 inode)
{
	auto_free char *link = file_read_link("/proc/%u/ns/net", pid);
	u64 namespace = link ? strtoull(link + strcspn(link, "0123456789"), NULL, 10) : 0, number;

	if (!map_get(&sockets->namespaces, namespace))
		read_tables(sockets, pid);
	map_set(&sockets->namespaces, namespace, 1);
	number = map_get(&sockets->by_inode, inode);
	return number ? interner_get(&sockets->names, number - 1) : NULL;
}

void sockets_deinit(struct sockets *sockets)
{
	map_deinit(&sockets->namespaces);
	map_deinit(&sockets->by_inode);
	interner_deinit(&sockets->names);
	*sockets = (struct sockets){};
}
