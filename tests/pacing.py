# SPDX-License-Identifier: GPL-2.0-only
"""Lets a recorded command wait for its recorder, however busy the machine is."""

# For a shell that wplat started. A fork, an exec or a mapping wakes the recorder, and it goes back
# to poll() only when it has read them all. The loop starts no process, since that would wake it.
AWAIT_RECORDER = ('until read -r place </proc/$PPID/wchan; [ "${place#*poll}" != "$place" ]; '
                  "do :; done")
