"""The published figures of Hertz and Berger, "Quantifying the Performance of Garbage Collection vs.
Explicit Memory Management" (OOPSLA 2005). They are compared with, and never fitted to."""

HEAPS = [f"{quarters / 4:g}x" for quarters in range(4, 17)]

# GenMS relative to Lea, geometric mean, in percent, at each of HEAPS; by oracle.
GENMS_FOOTPRINT = {
    "reach": [210, 252, 288, 347, 361, 406, 419, 461, 476, 498, 509, 537, 555],
    "live": [253, 304, 347, 417, 435, 488, 505, 554, 573, 600, 612, 646, 668],
}
GENMS_TIME = {
    "reach": [169, 130, 117, 110, 108, 106, 104, 103, 102, 101, 100, 101, 100],
    "live": [167, 128, 115, 109, 106, 104, 102, 102, 100, 100, 99, 100, 99],
}

# Footprint and time relative to Lea, in percent; by oracle.
MSEXPLICIT = {"reach": (138, 104), "live": (152, 98)}
LEA_FOOTPRINT_SAVED_BY_LIVE = 0.17

# GenMS's time relative to Lea, at multiples of Lea's footprint.
CLAIMS = {2: 1.70, 3: 1.17, 5: 1.00}
PAGING_SLOWDOWN = 10
