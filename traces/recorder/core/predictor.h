/* The reference core's branch predictor: tagged tables indexed by ever longer histories of the
 * jumps taken, as in Seznec and Michaud's TAGE. One set of tables predicts directions and targets
 * alike. */
#ifndef TRACES_RECORDER_CORE_PREDICTOR_H
#define TRACES_RECORDER_CORE_PREDICTOR_H

#include "traces/recorder/system.h"

/* Adds a jump that was taken to the history. */
void note_jump(uint32_t from, uint32_t to);

/* Learns the outcome of the branch at `code`, and returns whether it had been predicted. */
bool predict(uint32_t code, uint32_t outcome);

#endif
