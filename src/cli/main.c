/* faultline-full: every command. */
#include "base/log.h"
#include "cli/command.h"
#include "cli/help.h"

#include <stdio.h>

/* jemalloc reads this. The threads hand most of their memory to each other, so they share an arena,
 * and what a commit has freed goes back to the system soon. */
const char *malloc_conf = "narenas:1,dirty_decay_ms:1000,lg_tcache_max:12";

static bool is_one_of(const char *word, const char *a, const char *b, const char *c)
{
    return g_str_equal(word, a) || g_str_equal(word, b) || g_str_equal(word, c);
}

int main(int argc, char **argv)
{
    if (argc >= 3 && g_str_equal(argv[1], "help")) {
        memmove((void *)(argv + 1), (void *)(argv + 2), (size_t)(argc - 2) * sizeof *argv);
        argv[argc - 1] = "--help";
    }
    if (argc < 2 || is_one_of(argv[1], "help", "--help", "-h")) {
        help_print_overview();
        return argc < 2 ? EXIT_USAGE : EXIT_OK;
    }
    if (is_one_of(argv[1], "version", "--version", "-V")) {
        puts("faultline " FAULTLINE_VERSION);
        return EXIT_OK;
    }
    const Command *command = command_find(commands, argv[1]);
    if (command)
        return command_main(command, argv);
    g_autofree char *hint = help_suggest_command(commands, argv[1]);
    log_start(LOG_PLAIN, false);
    g_message("there is no command '%s'%s", argv[1], *hint ? hint : "; see `faultline --help`");
    return EXIT_USAGE;
}
