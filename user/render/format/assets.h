/* SPDX-License-Identifier: GPL-2.0-only */
/* The files in assets/, as text inside the program. */
#ifndef WPLAT_RENDER_FORMAT_ASSETS_H
#define WPLAT_RENDER_FORMAT_ASSETS_H

extern const char asset_flame_css[], asset_flame_js[];
extern const char asset_report_html[], asset_report_css[], asset_report_js[];

#endif
