/* The bytes that one card stands for, in the card barrier and in the spaces that it scans. */
#ifndef COLLECTORS_SPACES_CARD_SIZE_H
#define COLLECTORS_SPACES_CARD_SIZE_H

enum { CARD_SHIFT = 9, CARD_BYTES = 1 << CARD_SHIFT };

#endif
