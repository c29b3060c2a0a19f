/* Shortens a frame of C++ to what a programmer calls its function. */
#ifndef ORACLE_PLAIN_FRAMES_H
#define ORACLE_PLAIN_FRAMES_H

/* Takes the return type, template arguments and parameters out of "FUNCTION (PLACE)" or "FUNCTION
 * [PLACE]", in place. The function may have been cut short. Any other text stays as it is. */
void make_frame_plain(char *frame);

#endif
