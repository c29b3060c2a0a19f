/* Finds the VM's flags in a `java` command, in its argument files and in the environment. */
#ifndef TRACES_RECORDING_JAVA_COMMAND_H
#define TRACES_RECORDING_JAVA_COMMAND_H

#include <glib.h>

/* The VM reads this after its command line. */
#define LAST_OPTIONS_VARIABLE "_JAVA_OPTIONS"

struct java_command {
    char **words;
    GPtrArray *flags; /* in the order in which the VM takes them */
    /* The word that names the program, or the argument file that does; at the end if none does. */
    char **program;
    char *file_text;    /* that file's, or null */
    size_t file_offset; /* of the program's name in it */
};

struct java_command read_java_command(char **words);
void java_command_clear(struct java_command *command);

/* The class, archive, module or source file that the command runs; null if it names none. */
const char *java_program(char **words);

#endif
