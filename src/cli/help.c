#include "cli/help.h"

#include <stdio.h>

#define HELP_COLUMN 28
#define HELP_WIDTH 80

static void print_commands(const Command *const *list)
{
    puts("\nCommands:");
    for (; *list; list++)
        printf("  %-14s%s\n", (*list)->name, (*list)->summary);
}

void help_print_overview(void)
{
    puts(HELP_PURPOSE "\n\nUsage: " HELP_SYNOPSIS);
    print_commands(commands);
    puts("\nStart with `faultline analyze ~/.claude/projects`.\n"
         "`faultline COMMAND --help` shows a command's options and examples.");
}

const char *help_operands(const Command *command)
{
    if (command->subcommands)
        return command->run ? "[COMMAND]" : "COMMAND";
    return command->operands ? command->operands : "";
}

char *help_option_term(const Option *option)
{
    const char letter[] = {'-', option->letter, ',', '\0'};
    return g_strchomp(g_strdup_printf("%3s --%s %s", option->letter ? letter : "", option->name,
                                      option->value ? option->value : ""));
}

char *help_option_meaning(const Option *option)
{
    GString *text = g_string_new(option->help);
    if (option->fallback)
        g_string_append_printf(text, " (default: %s)", option->fallback);
    if (option->env)
        g_string_append_printf(text, " [$%s]", option->env);
    return g_string_free(text, FALSE);
}

static void print_option(const Option *option)
{
    g_autofree char *term = help_option_term(option);
    g_autofree char *meaning = help_option_meaning(option);
    g_auto(GStrv) words = g_strsplit(meaning, " ", -1);
    int column = printf("  %s", term);
    for (char **word = words; *word; word++) {
        if (word == words ? column >= HELP_COLUMN : column + (int)strlen(*word) >= HELP_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%s", MAX(HELP_COLUMN - column, 1), "", *word);
    }
    putchar('\n');
}

void help_print_command(const Command *command, const char *path)
{
    printf("%s.\n\nUsage: %s [OPTION...] %s\n", command->summary, path, help_operands(command));
    if (command->details)
        printf("\n%s\n", command->details);
    if (command->subcommands)
        print_commands(command->subcommands);
    puts("\nOptions:");
    g_autoptr(GPtrArray) options = command_options(command);
    for (guint i = 0; i < options->len; i++)
        print_option(options->pdata[i]);
    puts("\nExamples:");
    g_auto(GStrv) lines = g_strsplit(command->examples ? command->examples : path, "\n", -1);
    for (char **line = lines; *line; line++)
        printf("  %s\n", *line);
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t len = strlen(b);
    g_autofree size_t *row = g_new(size_t, len + 1);
    for (size_t j = 0; j <= len; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= len; j++) {
            size_t best = MIN(MIN(row[j], row[j - 1]) + 1, diagonal + (*a != b[j - 1]));
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[len];
}

typedef struct {
    const char *typed, *closest;
    size_t distance;
} Guess;

static void consider(Guess *guess, const char *name)
{
    size_t distance = g_str_has_prefix(name, guess->typed) ? 1 : edit_distance(guess->typed, name);
    if (distance <= 2 && (!guess->closest || distance < guess->distance))
        *guess = (Guess){guess->typed, name, distance};
}

static char *suggestion(const Guess *guess, const char *dashes)
{
    return guess->closest ? g_strdup_printf("; did you mean `%s%s`?", dashes, guess->closest)
                          : g_strdup("");
}

char *help_suggest_command(const Command *const *among, const char *typed)
{
    Guess guess = {.typed = typed};
    for (; *among; among++)
        consider(&guess, (*among)->name);
    return suggestion(&guess, "");
}

bool help_is_misspelling(const char *typed, const char *name)
{
    return edit_distance(typed, name) <= MIN(strlen(name) / 5, 2);
}

char *help_suggest_option(const Command *command, const char *typed)
{
    Guess guess = {.typed = typed ? typed + 2 : NULL};
    g_autoptr(GPtrArray) options = command_options(command);
    for (guint i = 0; typed && i < options->len; i++)
        consider(&guess, ((const Option *)options->pdata[i])->name);
    return guess.distance ? suggestion(&guess, "--") : g_strdup("");
}
