/* Gathers the code that is compiled as the managers' between two symbols, by which calibration
 * knows it. A REPLAY_LOOP of sim/interface/marks.h has a section of its own, and stays outside. */
SECTIONS {
    .text : {
        priced_code_start = .;
        *(.text .text.unlikely)
        priced_code_end = .;
    }
}
