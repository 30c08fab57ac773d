#include "cli/findings.h"

#include "cli/fixes_report.h"
#include "cli/report.h"
#include "detect/overview.h"
#include "detect/result.h"
#include "serve/dashboard.h"

#include <stdio.h>

const Option findings_options[] = {
    {"json", NULL, "Print each result as a line of JSON"},
    {"html", NULL, "Print the dashboard as one HTML file that works offline"},
    {"markdown", NULL, "Print the learned fixes for a CLAUDE.md or AGENTS.md"},
    {"project", "NAME", "Show only the patterns and counts of this project"},
    {"since", "WHEN", "Show only what occurred since this UTC day, or age such as 7d"},
    {"all", NULL, "Do not shorten the report's lists"},
    {0},
};

bool findings_view(const Args *args, View *view, GError **error)
{
    if (args_flag(args, "html") + args_flag(args, "json") + args_flag(args, "markdown") > 1)
        return fail(error, ERROR_USAGE,
                    "--html, --json and --markdown are forms of output; choose one");
    *view = (View){args_string(args, "project"), args_given(args, "since")};
    return args_time(args, "since", &view->since, error);
}

static void warn_of_gaps(Tally *tally)
{
    guint64 untimed = tally_calls(tally, KIND_TOTAL, ALL_TIME, (Text){0}, TOTAL_UNTIMED);
    if (untimed)
        g_warning("%" G_GUINT64_FORMAT " calls have no time and are in no window", untimed);
    if (tally_sees_no_failures(tally))
        g_warning(SUCCESS_ONLY_ADVICE);
}

static void print_json(Tally *tally, const GArray *results, const View *view)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < results->len; i++) {
        result_append_json(g_string_truncate(line, 0), tally, &g_array_index(results, Result, i),
                           view);
        puts(line->str);
    }
}

static void print_html(Tally *tally, const Settings *settings, const View *view)
{
    g_autoptr(GString) data = g_string_new(NULL);
    g_autoptr(GString) page = g_string_new(NULL);
    if (view->project)
        g_message("the page's examples, files and lists of projects come from all of the input; to "
                  "share one project alone, analyze only its files");
    dashboard_append_data(data, tally, settings, view, NULL);
    dashboard_append_page(page, text_of_string(data));
    fputs(page->str, stdout);
}

static void print_report(const Report *report)
{
    report_print(report);
    fixes_print_section(report->tally, report->view, report->all);
}

bool findings_print(const Args *args, Tally *tally, const Settings *settings, const View *view,
                    GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) results = rank_all(tally, settings, view);
    warn_of_gaps(tally);
    if (args_flag(args, "json"))
        print_json(tally, results, view);
    else if (args_flag(args, "html"))
        print_html(tally, settings, view);
    else if (args_flag(args, "markdown"))
        fixes_print_markdown(tally, view, args_flag(args, "all"));
    else
        print_report(&(Report){tally, settings, view, results, args_flag(args, "all")});
    return true;
}
