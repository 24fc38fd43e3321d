"""The comparison of our results with published and reference numbers."""

from stopsum.reproduce import classical, sdt, sums

# By module, from this package.
SUITES = {
    f"{package.__name__.rpartition('.')[2]}.{name}": suite
    for package in (sdt, sums, classical)
    for name, suite in package.SUITES.items()
}
