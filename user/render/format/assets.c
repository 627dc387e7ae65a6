// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/assets.h"

/* The assembler reads the file, from the root of the tree. The Makefile knows of the dependency. */
#define FILE_TEXT(file) ".incbin \"user/render/assets/" file "\"\n"
#define EMBED(symbol, texts)                                                     \
	__asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ":\n" texts \
		".byte 0\n.popsection")

/* clang-format off */
#define REPORT_STYLES \
	FILE_TEXT("report/page.css") \
	FILE_TEXT("report/parts.css") \
	FILE_TEXT("report/views.css")
#define REPORT_SCRIPTS \
	FILE_TEXT("report/data.js") \
	FILE_TEXT("report/units.js") \
	FILE_TEXT("report/dom.js") \
	FILE_TEXT("report/brush.js") \
	FILE_TEXT("report/address.js") \
	FILE_TEXT("report/controls.js") \
	FILE_TEXT("report/sums.js") \
	FILE_TEXT("report/call_tree.js") \
	FILE_TEXT("report/flame_graph.js") \
	FILE_TEXT("report/table.js") \
	FILE_TEXT("report/views.js") \
	FILE_TEXT("report/remarks.js") \
	FILE_TEXT("report/time_grid.js") \
	FILE_TEXT("report/findings.js") \
	FILE_TEXT("report/summary.js") \
	FILE_TEXT("report/notes.js") \
	FILE_TEXT("report/chart.js") \
	FILE_TEXT("report/range.js") \
	FILE_TEXT("report/timeline.js") \
	FILE_TEXT("report/comparison.js") \
	FILE_TEXT("report/comparison_details.js") \
	FILE_TEXT("report/flames.js") \
	FILE_TEXT("report/tables.js") \
	FILE_TEXT("report/path.js") \
	FILE_TEXT("report/step.js") \
	FILE_TEXT("report/prediction.js") \
	FILE_TEXT("report/waits.js") \
	FILE_TEXT("report/threads.js") \
	FILE_TEXT("report/span_choice.js") \
	FILE_TEXT("report/span_heat.js") \
	FILE_TEXT("report/span_causes.js") \
	FILE_TEXT("report/wait_flames.js") \
	FILE_TEXT("report/main.js")
/* clang-format on */

EMBED(asset_flame_css, FILE_TEXT("flame.css"));
EMBED(asset_flame_js, FILE_TEXT("flame.js"));
EMBED(asset_report_html, FILE_TEXT("report/page.html"));
EMBED(asset_report_css, REPORT_STYLES);
EMBED(asset_report_js, REPORT_SCRIPTS);
