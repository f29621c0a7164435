"""Prints the table of docs/performance.md. Run it on an idle machine."""

import argparse

import fits
import studies

SECTIONS = {
    section.__name__: section
    for section in [fits.fit_and_predict, fits.whole_study, studies.default_run]
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; default all")
    names = parser.parse_args().sections or SECTIONS
    if unknown := set(names) - set(SECTIONS):
        parser.error(f"unknown sections: {', '.join(sorted(unknown))}")
    print("| Case | Result | Target |\n|---|---|---|")
    for name in names:
        for row in SECTIONS[name]():
            print(row, flush=True)
