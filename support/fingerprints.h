/* Hashes of source code, which the Makefile works out. What was stored under another hash is never
 * reused, so editing a collector cannot leave stale numbers behind. */
#ifndef SUPPORT_FINGERPRINTS_H
#define SUPPORT_FINGERPRINTS_H

extern const char tape_fingerprint[];      /* all that decides a tape */
extern const char simulator_fingerprint[]; /* all that decides a result */

#endif
