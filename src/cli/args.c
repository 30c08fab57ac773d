#include "cli/args.h"

#include "base/timestamp.h"
#include "cli/help.h"
#include "cli/settings_file.h"

#include <glib/gstdio.h>

typedef struct {
    const Option *option;
    char **values; /* NULL until the user gives one */
    gboolean on;
    bool stood_in; /* its value is from the environment or the config file */
} Setting;

struct Args {
    GArray *settings;
    char **operands;
};

static const char *const no_values[] = {NULL};

static Setting *find(const Args *args, const char *name)
{
    for (guint i = 0; i < args->settings->len; i++) {
        Setting *setting = &g_array_index(args->settings, Setting, i);
        if (g_str_equal(setting->option->name, name))
            return setting;
    }
    g_error("the command does not declare --%s", name);
}

static bool parse_flags(Args *args, const Command *command, char **words, GError **error)
{
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, args->settings->len + 2);
    for (guint i = 0; i < args->settings->len; i++) {
        Setting *setting = &g_array_index(args->settings, Setting, i);
        const Option *option = setting->option;
        entries[i] = (GOptionEntry){
            .long_name = option->name,
            .short_name = option->letter,
            .arg = option->value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
            .arg_data = option->value ? (gpointer)&setting->values : (gpointer)&setting->on,
        };
    }
    entries[args->settings->len] = (GOptionEntry){.long_name = G_OPTION_REMAINING,
                                                  .arg = G_OPTION_ARG_FILENAME_ARRAY,
                                                  .arg_data = (gpointer)&args->operands};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) copy = g_strdupv(words);
    g_autoptr(GError) refusal = NULL;
    if (!g_option_context_parse_strv(context, &copy, &refusal)) {
        /* An unknown --name=value may hold a password. */
        g_strdelimit(refusal->message, "=", '\0');
        g_autofree char *hint = help_suggest_option(command, strstr(refusal->message, "--"));
        return fail(error, ERROR_USAGE, "%s%s", refusal->message, hint);
    }
    if (args->operands && !command->operands)
        return fail(error, ERROR_USAGE, "unexpected argument '%s'", args->operands[0]);
    return true;
}

static char *config_path(const Args *args)
{
    if (args_given(args, "config"))
        return g_strdup(args_string(args, "config"));
    const char *folders[] = {g_get_user_config_dir(), "/etc"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(folders[i], "faultline", "faultline.conf", NULL);
        if (g_access(path, R_OK) == 0)
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* Takes a value from the environment or the config file, where `;` separates repeats. */
static bool stand_in(Setting *setting, const char *value, GError **error)
{
    const Option *option = setting->option;
    if (!value || !option->env || setting->values || setting->on)
        return true;
    /* Compose files and units set a variable to nothing where they mean to leave it unset. */
    if (!*value && !option->fallback)
        return true;
    setting->stood_in = true;
    if (option->value) {
        setting->values = option->repeats ? g_strsplit(value, ";", -1)
                                          : g_strdupv((char *[]){(char *)value, NULL});
        for (char **item = setting->values; option->repeats && *item; item++)
            g_strstrip(*item);
        return true;
    }
    g_autofree char *word = g_ascii_strdown(value, -1);
    setting->on = g_strv_contains((const char *[]){"1", "true", "yes", "on", NULL}, word);
    if (!setting->on && !g_strv_contains((const char *[]){"0", "false", "no", "off", NULL}, word))
        return fail(error, ERROR_USAGE, "%s is '%s'; use true or false", option->name, value);
    setting->values = g_new0(char *, 1);
    return true;
}

static bool read_environment(Args *args, GError **error)
{
    for (guint i = 0; i < args->settings->len; i++) {
        Setting *setting = &g_array_index(args->settings, Setting, i);
        if (setting->option->env && !stand_in(setting, g_getenv(setting->option->env), error))
            return false;
    }
    return true;
}

/* The names of other commands' settings are passed over. */
static bool on_config_line(void *data, char *name, char *value, GError **error)
{
    Args *args = data;
    g_strdelimit(name, "_", '-');
    for (guint i = 0; i < args->settings->len; i++) {
        Setting *setting = &g_array_index(args->settings, Setting, i);
        if (g_ascii_strcasecmp(setting->option->name, name) == 0)
            return stand_in(setting, value, error);
    }
    g_autofree char *typed = g_ascii_strdown(name, -1);
    for (guint i = 0; i < args->settings->len; i++) {
        const Option *option = g_array_index(args->settings, Setting, i).option;
        if (option->env && help_is_misspelling(typed, option->name))
            g_warning("the config file's '%s' is no setting; did you mean %s?", name, option->name);
    }
    return true;
}

static bool read_config(Args *args, GError **error)
{
    g_autofree char *path = config_path(args);
    return !path || settings_file_read(path, on_config_line, args, error);
}

Args *args_parse(const Command *command, char **words, GError **error)
{
    g_autoptr(Args) args = g_new0(Args, 1);
    args->settings = g_array_new(FALSE, FALSE, sizeof(Setting));
    g_autoptr(GPtrArray) options = command_options(command);
    for (guint i = 0; i < options->len; i++)
        g_array_append_val(args->settings, ((Setting){.option = options->pdata[i]}));
    if (!parse_flags(args, command, words, error) || !read_environment(args, error) ||
        !read_config(args, error))
        return NULL;
    return g_steal_pointer(&args);
}

void args_free(Args *args)
{
    for (guint i = 0; i < args->settings->len; i++)
        g_strfreev(g_array_index(args->settings, Setting, i).values);
    g_array_unref(args->settings);
    g_strfreev(args->operands);
    g_free(args);
}

const char *args_string(const Args *args, const char *name)
{
    const Setting *setting = find(args, name);
    guint count = setting->values ? g_strv_length(setting->values) : 0;
    return count ? setting->values[count - 1] : setting->option->fallback;
}

bool args_flag(const Args *args, const char *name)
{
    return find(args, name)->on;
}

bool args_given(const Args *args, const char *name)
{
    const Setting *setting = find(args, name);
    return setting->values || setting->on;
}

bool args_flagged(const Args *args, const char *name)
{
    return args_given(args, name) && !find(args, name)->stood_in;
}

const char *const *args_list(const Args *args, const char *name)
{
    char **values = find(args, name)->values;
    return values ? (const char *const *)values : no_values;
}

const char *const *args_operands(const Args *args)
{
    return args->operands ? (const char *const *)args->operands : no_values;
}

bool args_int(const Args *args, const char *name, gint64 least, gint64 most, gint64 *value,
              GError **error)
{
    const char *text = args_string(args, name);
    if (text && !g_ascii_string_to_signed(text, 10, least, most, value, NULL))
        return fail(error, ERROR_USAGE,
                    "--%s is '%s'; use a whole number from %" G_GINT64_FORMAT
                    " to %" G_GINT64_FORMAT,
                    name, text, least, most);
    return true;
}

bool args_real(const Args *args, const char *name, double least, double most, double *value,
               GError **error)
{
    const char *text = args_string(args, name);
    if (!text)
        return true;
    char *end;
    *value = g_ascii_strtod(text, &end);
    if (end == text || *end || !(*value >= least && *value <= most))
        return fail(error, ERROR_USAGE, "--%s is '%s'; use a number from %g to %g", name, text,
                    least, most);
    return true;
}

bool args_span(const Args *args, const char *name, gint64 *value, GError **error)
{
    const char *text = args_string(args, name);
    if (!text)
        return true;
    *value = span_parse(text);
    return *value ||
           fail(error, ERROR_USAGE, "--%s is '%s'; use a span such as 90s, 1h or 7d", name, text);
}

bool args_time(const Args *args, const char *name, gint64 *value, GError **error)
{
    const char *text = args_string(args, name);
    if (!text)
        return true;
    gint64 span = span_parse(text);
    *value = span ? g_get_real_time() - span : timestamp_parse(text_of(text));
    return *value != TIME_NONE ||
           fail(error, ERROR_USAGE,
                "--%s is '%s'; use a date (2026-03-01), a time (2026-03-01T09:00Z) or an age (7d)",
                name, text);
}
