rule reproduction_suite:
    """Compare some results with published or reference numbers."""
    input:
        suite_inputs,
    output:
        paths.REPRODUCTION_RESULTS / "{suite}.json",
    log:
        paths.REPRODUCTION_RESULTS / "{suite}.log",
    params:
        code=lambda wildcards: code_digest(f"stopsum.reproduce.{wildcards.suite}"),
    shell:
        STEP + " reproduce.run:run_suite {wildcards.suite}"


rule reproduction_page:
    """Set every check's outcome beside its expected value."""
    input:
        suite_results(SUITES),
    output:
        paths.REPRODUCTION,
    log:
        paths.REPRODUCTION_RESULTS / "page.log",
    params:
        suites=list(SUITES),
        templates=folder_digest(paths.TEMPLATES),
    shell:
        STEP + " reproduce.run:write_reproduction {params.suites}"


rule reproduce:
    """Every bundled study and every check. Missing data or a failed check fails it."""
    input:
        rules.reproduction_page.output,
        [paths.StudyFiles(name).report for name in PLAN.paths if PLAN.is_bundled(name)],
    output:
        temp(touch(paths.REPRODUCTION_RESULTS / "all.passed")),
    log:
        paths.REPRODUCTION_RESULTS / "all.log",
    params:
        suites=list(SUITES),
    shell:
        STEP + " reproduce.run:require_passes {params.suites}"


rule reproduce_quick:
    """The quick checks. One whose data are out of reach is named as skipped."""
    input:
        lambda wildcards: suite_results(quick_suites()),
    output:
        temp(touch(paths.REPRODUCTION_RESULTS / "quick.passed")),
    log:
        paths.REPRODUCTION_RESULTS / "quick.log",
    params:
        suites=lambda wildcards: quick_suites(),
    shell:
        STEP + " reproduce.run:require_passes {params.suites}"
