/* SPDX-License-Identifier: GPL-2.0-only */
/* A step takes the words that follow its name, and returns 0 or an errno. */
#ifndef CLIENT_H
#define CLIENT_H

#include <linux/genetlink.h>
#include <stdio.h>
#include <wplat/python.h>
#include <wplat/ring.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PAGE 4096UL
#define MAX_RINGS 64
#define MAX_REPLIES 32
#define CHECKPOINT_MS 100

struct request {
	struct nlmsghdr netlink;
	struct genlmsghdr generic;
	unsigned char attributes[16384];
};

struct answer {
	int error;
	char message[256];
	unsigned int nr_replies;
	__u64 replies[MAX_REPLIES][__WPLAT_A_COUNT];
};

struct probes {
	size_t count;
	struct wplat_probe at[500];
};

/* The one that steps work on. */
struct recording {
	int fd;
	unsigned int nr_rings, nr_mapped;
	size_t ring_pages;
	struct wplat_ring_end rings[MAX_RINGS];
	struct scope *scopes;
	size_t nr_scopes;
	struct wplat_waits *waited; /* by account */
	size_t nr_waited;
	__u64 checkpoints, events, files, samples, sampled_wall, lowest_stamp, highest_stamp;
	__u64 waits, waits_with_waker, waits_with_stack, delays, spans;
	__u64 losses[WPLAT_NR_LOSSES];
	FILE *log; /* or NULL */
	bool final;
};

extern struct recording rec;
extern unsigned short seed[3];
extern __u16 family; /* 0 until it has been looked up */
extern bool injected;

/* main.c */
__u64 random_below(__u64 limit);
__u64 now_ms(void);
__u64 next_number(char **words);
int open_to_read(const char *path);

/* fault.c */
int begin_fault(void);
void end_fault(int fd);
int step_fail(char *words);

/* netlink.c */
void request_init(struct request *request, __u8 command);
void put(struct request *request, __u16 type, const void *data, size_t size);
void put_u32(struct request *request, __u16 type, __u32 value);
const struct nlattr *find(const struct nlmsghdr *message, size_t offset, __u16 type);
void exchange(const struct request *request, struct answer *answer);
void open_socket(void);
void find_family(void);

/* command.c */
int send_command(__u8 command, char *words);
int step_command(char *words);

/* python.c */
void put_layout(struct request *request, const char *path);
size_t check_python_stack(const struct wplat_python_stack *stack);
void log_python_stack(const struct wplat_python_stack *stack);
void take_python_code(const struct wplat_record_python_code *code);

/* rings.c */
int step_map(char *words);
void unmap_rings(void);
int step_mmap(char *words);
void check_record(const struct wplat_record *record, size_t room);
int step_log(char *words);
void log_text(const char *key, const char *text);
void drain_rings(void);
int step_scribble(char *words);

/* spans.c */
void add_probes(struct probes *probes, char *values);
void take_span(const struct wplat_record_span *span);

/* totals.c */
int read_checkpoint(void);
int step_read(char *words);
int step_finish(char *words);

/* fuzz.c */
int step_fuzz(char *words);
int step_fuzz_python(char *words);
int step_fuzz_probes(char *words);

#endif
