// SPDX-License-Identifier: GPL-2.0-only
import java.io.IOException;

/**
 * Usage: Phases STEP... A step is "first", "second" or "slow", each of which works for 150 ms of
 * its own CPU time; "wait", which prints a line and then reads a byte; or "halt", which has the JVM
 * killed. The tests keep slow() from being compiled.
 */
public class Phases {
	static long sum;

	static long mix(long value) {
		return value * value / (value | 1) + value % (value | 3);
	}

	static void first() {
		for (int i = 0; i < 2000; i++)
			sum += mix(sum + i);
	}

	static void second() {
		for (int i = 0; i < 2000; i++)
			sum ^= sum / (i | 1) + i;
	}

	static void slow() {
		for (int i = 0; i < 2000; i++)
			sum ^= sum / (i | 1) - i;
	}

	static long cpuMs() {
		return java.lang.management.ManagementFactory.getThreadMXBean()
			.getCurrentThreadCpuTime() / 1000000;
	}

	static void repeat(int step) {
		for (int i = 0; i < 100; i++)
			if (step == 0)
				first();
			else if (step == 1)
				second();
			else
				slow();
	}

	public static void main(String[] steps) throws IOException, InterruptedException {
		for (String step : steps) {
			if (step.equals("wait")) {
				System.out.println("waiting");
				System.in.read();
			} else if (step.equals("halt")) {
				new ProcessBuilder("sh", "-c", "kill -KILL $PPID").start().waitFor();
			} else {
				for (long end = cpuMs() + 150; cpuMs() < end;)
					repeat(step.equals("first") ? 0 : step.equals("second") ? 1 : 2);
			}
		}
	}
}
