"""Vega, which draws the web page's charts. It comes from the system, and goes into each page."""

import os
from pathlib import Path

from .records import InputError

USUAL_FOLDER = "/usr/share/javascript/vega"
# Debian has no bundle. These are the modules in use, each after those that it needs.
MODULES = (
    "util canvas time format loader dataflow statistics transforms scale scenegraph "
    "view-transforms encode expression selection functions runtime view event-selector parser "
    "interpreter"
)
NOTICE = (
    "/* Vega: (c) University of Washington Interactive Data Lab, under the BSD 3-clause licence. "
    "It includes D3 and TopoJSON: (c) Mike Bostock, under the ISC and BSD 3-clause licences. */"
)


def library_script() -> str:
    """Each module calls the `define` of web/modules.js."""
    folder = Path(os.environ.get("HEAPSIM_VEGA", USUAL_FOLDER))
    try:
        texts = [(folder / f"vega-{name}.min.js").read_text("utf-8") for name in MODULES.split()]
    except FileNotFoundError as error:
        raise InputError(
            f"the report's page needs {error.filename}; install the package libjs-vega, or name "
            "a folder with its files in HEAPSIM_VEGA"
        ) from error
    codes = (text.partition("//# sourceMappingURL")[0] for text in texts)
    named = zip(MODULES.split(), codes, strict=True)
    return "\n".join([NOTICE, *(f'define.next = "vega-{name}";\n{code}' for name, code in named)])
