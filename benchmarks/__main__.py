"""Run every benchmark, or those named: python -m benchmarks density_peaks browser"""

import argparse
from importlib import import_module

from benchmarks.timing import print_table

AREAS = (
    "density_peaks",
    "smmp",
    "spectral",
    "lgc",
    "smdp",
    "wide",
    "embedding",
    "first_look",
    "numerics",
    "pages",
    "explaining",
    "quality",
    "sliders",
    "browser",
    "memory",
    "classroom",
    "stopping",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
    areas = parser.parse_args().areas or AREAS
    if unknown := set(areas) - set(AREAS):
        parser.error(f"there is no benchmark {unknown.pop()}")
    for area in areas:
        print(f"\n## {area}\n")
        if area == "quality":
            for module in ("spectral", "lgc", "suggest"):
                print(*import_module(f"benchmarks.{module}").quality(), sep="\n", flush=True)
        else:
            print_table(import_module(f"benchmarks.{area}").rows())
