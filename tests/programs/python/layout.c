// SPDX-License-Identifier: GPL-2.0-only
/* Is built against one Python's headers, and prints where wplat's layout of FILE differs from them. */
#define Py_BUILD_CORE 1
#include <stddef.h>
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif
#include <fcntl.h>

#include "symbols/python/interpreter.h"
#include "symbols/python/layouts.h"

static int differences;

static void compare(const char *name, size_t ours, size_t theirs)
{
	if (ours != theirs)
		differences += printf("%s is %zu, and not %zu\n", name, theirs, ours);
}

#define VALUE(name, value) compare(#name, layout->name, value)
#define FIELD(name, type, field) VALUE(name, offsetof(type, field))

static void compare_strings(const struct wplat_python *layout)
{
	PyASCIIObject string = { .state = { .kind = 2, .compact = 1, .ascii = 1 } };
	unsigned int state;

	memcpy(&state, &string.state, sizeof(state));
	compare("string_kind_bit", (2U | 8 | 16) << layout->string_kind_bit, state);
	FIELD(string_length, PyASCIIObject, length);
	FIELD(string_state, PyASCIIObject, state);
	VALUE(string_ascii_data, sizeof(PyASCIIObject));
	VALUE(string_wide_data, sizeof(PyCompactUnicodeObject));
	FIELD(bytes_size, PyVarObject, ob_size);
	FIELD(bytes_data, PyBytesObject, ob_sval);
}

#if PY_MINOR_VERSION <= 10
/* No header describes a dictionary's keys. The names of methods in recordings depend on those. */
static void compare_frames(const struct wplat_python *layout)
{
	FIELD(interpreter_threads, PyInterpreterState, tstate_head);
	FIELD(thread_frame, PyThreadState, frame);
	FIELD(frame_previous, PyFrameObject, f_back);
	FIELD(frame_code, PyFrameObject, f_code);
	FIELD(frame_instruction, PyFrameObject, f_lasti);
	FIELD(frame_locals, PyFrameObject, f_localsplus);
	FIELD(code_name, PyCodeObject, co_name);
	FIELD(code_flags, PyCodeObject, co_flags);
	FIELD(type_mro, PyTypeObject, tp_mro);
	FIELD(type_dict, PyTypeObject, tp_dict);
	FIELD(tuple_items, PyTupleObject, ob_item);
	FIELD(dict_keys, PyDictObject, ma_keys);
	FIELD(function_code, PyFunctionObject, func_code);
	FIELD(function_name, PyFunctionObject, func_qualname);
	compare("co_code", PYTHON_CODE_BYTES, offsetof(PyCodeObject, co_code));
}
#else
static void compare_frames(const struct wplat_python *layout)
{
	FIELD(interpreter_threads, PyInterpreterState, threads.head);
	FIELD(frame_previous, _PyInterpreterFrame, previous);
	FIELD(code_name, PyCodeObject, co_qualname);
	FIELD(code_bytecode, PyCodeObject, co_code_adaptive);
#if PY_MINOR_VERSION <= 12
	FIELD(thread_frame, PyThreadState, cframe);
	FIELD(cframe_frame, _PyCFrame, current_frame);
	FIELD(cframe_previous, _PyCFrame, previous);
	FIELD(frame_code, _PyInterpreterFrame, f_code);
	FIELD(frame_instruction, _PyInterpreterFrame, prev_instr);
#else
	FIELD(thread_frame, PyThreadState, current_frame);
	FIELD(frame_code, _PyInterpreterFrame, f_executable);
	FIELD(frame_instruction, _PyInterpreterFrame, instr_ptr);
#endif
#if PY_MINOR_VERSION == 11
	FIELD(frame_is_entry, _PyInterpreterFrame, is_entry);
#else
	FIELD(frame_owner, _PyInterpreterFrame, owner);
	VALUE(shim_owner, FRAME_OWNED_BY_FRAME_OBJECT + 1);
#endif
#if PY_MINOR_VERSION <= 13
	compare("stacktop", PYTHON_FRAME_STACK_TOP, offsetof(_PyInterpreterFrame, stacktop));
#endif
}
#endif

int main(int argc, char **argv)
{
	struct python_interpreter found;
	const struct wplat_python *layout = &found.layout;

	compare("support", python_interpreter_read(open(argv[argc - 1], O_RDONLY), &found),
		PYTHON_SUPPORTED);
	VALUE(version, PY_MINOR_VERSION);
	FIELD(runtime_interpreters, _PyRuntimeState, interpreters.head);
	FIELD(interpreter_next, PyInterpreterState, next);
	FIELD(thread_next, PyThreadState, next);
	FIELD(thread_id, PyThreadState, thread_id);
	FIELD(object_type, PyObject, ob_type);
	FIELD(code_first_line, PyCodeObject, co_firstlineno);
	FIELD(code_file, PyCodeObject, co_filename);
#if PY_MINOR_VERSION == 9
	FIELD(code_lines, PyCodeObject, co_lnotab);
#else
	FIELD(code_lines, PyCodeObject, co_linetable);
#endif
	compare_frames(layout);
	compare_strings(layout);
	return !!differences;
}
