/* The Python that draws the report. */
#ifndef SIM_COMMANDS_PYTHON_H
#define SIM_COMMANDS_PYTHON_H

#define PYTHON_ADVICE                                                                              \
    "install python3-matplotlib, or name a Python that has matplotlib in HEAPSIM_PYTHON"

const char *report_python(void);

/* Fails unless a report could be drawn. */
void require_report(void);

#endif
