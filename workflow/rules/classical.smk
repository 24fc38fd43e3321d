def classical_sections(wildcards):
    """The classical route's sections of a study's report, as HTML fragments."""
    return []
