/* The part of heapsim that is in Python: scripts/report. */
#ifndef SIM_COMMANDS_PYTHON_H
#define SIM_COMMANDS_PYTHON_H

/* Fails now if it would later lack something to draw figures, or also the page. */
void require_report(bool needs_page);

/* Replaces this process. The tasks are those of scripts/report/command.py. */
[[noreturn]] void become_report(const char *task, char **arguments);

/* Holds the folder, and does the task "report" or "answer" there. `baseline` may be null. */
[[noreturn]] void write_report(const char *task, const char *folder, const char *baseline);

#endif
