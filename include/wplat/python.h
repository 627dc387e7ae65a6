/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The part of the contract in uapi.h that is about CPython's frames.
 *
 * The module knows no version of Python. WPLAT_CMD_PYTHON gives it a file that holds an
 * interpreter, which is a program or a libpython, and that interpreter's layout. The command may be
 * sent again and again, from CONFIGURE with WPLAT_F_PYTHON until STOP. From then on the samples of
 * any process that maps the file have its frames, and so have the waits that have stacks.
 *
 * Frames are read from the heap, so they take more rights than a stack does. Unless the command's
 * sender has CAP_SYS_PTRACE, they are read only from its own user's unprivileged processes.
 */
#ifndef WPLAT_PYTHON_H
#define WPLAT_PYTHON_H

#include <wplat/uapi.h>

#define WPLAT_PYTHON_MAX_FILES 256  /* in one recording */
#define WPLAT_PYTHON_MAX_FRAMES 256 /* in one stack */
#define WPLAT_PYTHON_MAX_TEXT 512   /* bytes of a name or a path; a longer one keeps its end */
#define WPLAT_PYTHON_MAX_LINES (32 * 1024) /* bytes of a line table; a longer one keeps its start */
#define WPLAT_PYTHON_MAX_OBJECT 256 /* bytes of a frame, code or string that hold its fields */

/*
 * Each __u16 is the offset of a field in one of CPython's structures, and is a multiple of that
 * field's size. For those that say "or 0", 0 means that this version has no such thing.
 */
struct wplat_python {
	/* p_offset of the first executable segment, and two addresses less that one's p_vaddr. */
	__u64 text_offset;
	__s64 runtime;	 /* _PyRuntime */
	__s64 code_type; /* PyCode_Type */

	__u16 runtime_interpreters; /* interpreters.head */
	__u16 interpreter_next;
	__u16 interpreter_threads; /* tstate_head, or threads.head */

	__u16 thread_next;
	__u16 thread_id;       /* what pthread_self() gave */
	__u16 thread_frame;    /* frame, cframe or current_frame */
	__u16 cframe_frame;    /* current_frame */
	__u16 cframe_previous; /* or 0 if thread_frame leads straight to a frame */

	__u16 frame_previous;	 /* f_back or previous */
	__u16 frame_code;	 /* f_code or f_executable, whose low three bits are ignored */
	__u16 frame_instruction; /* prev_instr or instr_ptr; with no code_bytecode, the int f_lasti */
	/* With neither of these two, each frame has a call of the evaluation function to itself. */
	__u16 frame_is_entry; /* or 0 */
	__u16 frame_owner;    /* or 0 if there are no shim frames */
	__u16 shim_owner;     /* not an offset: the least owner that a shim frame has */

	__u16 object_type;
	__u16 code_first_line;
	__u16 code_file;
	__u16 code_name;     /* co_qualname, or else co_name */
	__u16 code_lines;    /* co_lnotab or co_linetable */
	__u16 code_bytecode; /* co_code_adaptive, or 0 */

	__u16 bytes_size;
	__u16 bytes_data;
	__u16 string_length;
	__u16 string_state;
	__u16 string_kind_bit;	 /* not an offset: where kind, compact and ascii start in state */
	__u16 string_ascii_data; /* the size of PyASCIIObject */
	__u16 string_wide_data;	 /* the size of PyCompactUnicodeObject */

	/*
	 * Where there is no co_qualname, a method's is looked for in the classes of its first
	 * argument. If frame_locals is 0, so are the rest.
	 */
	__u16 frame_locals; /* f_localsplus */
	__u16 code_flags;
	__u16 type_mro;
	__u16 type_dict;
	__u16 tuple_items; /* its size is at bytes_size */
	__u16 dict_keys;
	__u16 keys_size;    /* dk_size */
	__u16 keys_entries; /* dk_nentries */
	__u16 keys_indices;
	__u16 function_code;
	__u16 function_name; /* func_qualname */

	__u16 version; /* not an offset, and only handed back in each PYTHON_CODE record */
	__u16 reserved;
};

/* In a sample's flags: a struct wplat_python_stack follows all else, at the next multiple of 8. */
#define WPLAT_SAMPLE_PYTHON (1U << 3)

#define WPLAT_PYTHON_CUT (1U << 0) /* it has outer frames that are not given */

/*
 * Followed by the frames, innermost first; there is at least one. A recording without
 * WPLAT_F_USER_STACK or WPLAT_A_STACK_BYTES has only that one.
 */
struct wplat_python_stack {
	__u32 nr_frames;
	__u32 flags;
};

/* It is the outermost of those that one native call of the evaluation function is running. */
#define WPLAT_PYTHON_ENTRY (1U << 0)

struct wplat_python_frame {
	__u64 code;  /* the id in a PYTHON_CODE record, or 0 if its names could not be read */
	__u64 stack; /* for an entry, from 3.11 on: an address in that call's native frame */
	/* f_lasti as it is, or else the bytes from the start of the bytecode. Any value can occur. */
	__s32 instruction;
	__u32 flags;
};

#define WPLAT_PYTHON_LINES_CUT (1U << 0)

/*
 * Names a code object. Followed by its name, its file and its line table, with nothing between. The
 * first two are as CPython keeps them, with 1, 2 or 4 bytes to a code point.
 *
 * The id is a hash of what the record holds, so it means the same in every process and for as long
 * as the recording lasts. The record comes before the first frame in its ring that has that id,
 * unless there was no room: it then comes before a later one. It may come again. If a method's class
 * was found only some of the time, the records of one id differ in that.
 */
struct wplat_record_python_code {
	struct wplat_record header;
	__u64 id;
	__s32 first_line;
	__u32 lines_bytes;
	__u16 name_bytes;
	__u16 file_bytes;
	__u8 name_width;
	__u8 file_width;
	__u16 version;
};

#endif
