# SPDX-License-Identifier: GPL-2.0-only
# A release of a program that draws fractals: compile, link, draw its gallery, and compress.

CFLAGS := -O2 -Wall -pipe
FIGURES := newton mandelbrot julia dragon koch automaton

.DELETE_ON_ERROR:

release.tar.xz: fractal $(FIGURES:=.pgm)
	tar -cf - $^ | xz -9e --threads=1 >$@

%.pgm: fractal
	./fractal $* >$@

fractal: main.o image.o $(FIGURES:=.o)
	$(CC) -static -o $@ $^ -lm

%.o: %.c fractal.h
	$(CC) $(CFLAGS) -c $<
