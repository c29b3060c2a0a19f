/* Measures how far the program's memory depends on when its references are cleared, which a replay
 * cannot change.
 *
 * A reference's burden is what it holds by its own fields, or as the object to be finalized: memory
 * that goes only once a collection has cleared it and the program has reacted. An object is dormant
 * if only referents hold it, and revives if the program then uses it. */
#ifndef TRACES_RECORDER_JAVA_REFERENCES_H
#define TRACES_RECORDER_JAVA_REFERENCES_H

#include "traces/recorder/java/objects.h"

/* Emits a reference's `refer`. */
void set_referent(struct object *reference, const struct object *referent);

/* Returns the burden of all references made since the last collection. */
SizeT weigh_new_references(void);

/* Call after each collection. */
void see_cleared_references(void);

/* Finds the dormant objects anew, if enough has been allocated since the last time. */
void survey_dormant_objects(void);

void revive(struct object *object);

void emit_reference_notes(void);

#endif
