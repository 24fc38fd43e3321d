from stopsum.classical.files import (
    ClassicalFiles,
    is_planned,
    new_rows,
    sections_of,
    step_fingerprint,
)
from stopsum.classical.paper_power import cells as paper_cells

CLASSICAL = ClassicalFiles("{study}")
PLANNED = [name for name in PLAN.paths if is_planned(PLAN.study(name))]
WITH_ROWS = [name for name in PLAN.paths if new_rows(PLAN.study(name))]


# A study with no data has a report of its own, and one with new rows has more outputs.
ruleorder: planned_report > study_report
ruleorder: planned_report > summarise
ruleorder: predict_rows > predict_conditions


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def classical_sections(wildcards):
    """The classical route's sections of a study's report, as HTML fragments."""
    files = ClassicalFiles(wildcards.study)
    return [files.section(name) for name in sections_of(PLAN.study(wildcards.study))]


def classical_fingerprint(key, module, renders=True):
    return lambda wildcards: step_fingerprint(PLAN.study(wildcards.study), key, module, renders)


def primary_fit(wildcards):
    files = ClassicalFiles(wildcards.study)
    if wildcards.study in PLANNED:
        return []
    return [files.counts, files.posterior(PLAN.fits(wildcards.study)[0])]


def power_designs(wildcards):
    designs = PLAN.study(wildcards.study).power.designs
    return [ClassicalFiles(wildcards.study).design(*design) for design in designs]


rule simulation_method:
    """The paper's simulation method, beside the Bayesian fits."""
    input:
        FILES.counts,
        FILES.summary,
    output:
        CLASSICAL.section("simulation"),
        CLASSICAL.table("simulation"),
        CLASSICAL.table("simulation_totals"),
    log:
        FILES.logs / "simulation.log",
    params:
        study=study_file,
        fingerprint=classical_fingerprint("simulation", "simulation_section"),
    shell:
        STEP + " classical.simulation_section:write {params.study:q}"


rule predict_conditions:
    """The distribution of a new unit's total in each condition."""
    input:
        primary_fit,
    output:
        CLASSICAL.section("totals"),
        CLASSICAL.table("predicted_conditions"),
    log:
        FILES.logs / "prediction.log",
    params:
        study=study_file,
        fingerprint=classical_fingerprint("prediction", "prediction_section"),
    shell:
        STEP + " classical.prediction_section:write {params.study:q}"


use rule predict_conditions as predict_rows with:
    output:
        CLASSICAL.section("totals"),
        CLASSICAL.table("predicted_conditions"),
        CLASSICAL.table("predicted_rows"),
        CLASSICAL.table("predicted_portfolio"),
    wildcard_constraints:
        study=one_of(WITH_ROWS),


rule power_plan:
    """Settle a next study's true values, and refuse a bad request before any simulation."""
    input:
        primary_fit,
    output:
        CLASSICAL.record("power_plan"),
    log:
        FILES.logs / "power_plan.log",
    params:
        study=study_file,
        fingerprint=classical_fingerprint("power", "planning.steps", renders=False),
    shell:
        STEP + " classical.planning.steps:plan {params.study:q}"


rule power_design:
    """Simulate and test a next study with one number of people and of trials."""
    input:
        rules.power_plan.output,
    output:
        CLASSICAL.design("{people}", "{trials}"),
    log:
        FILES.logs / "power_{people}_by_{trials}.log",
    wildcard_constraints:
        people=r"\d+",
        trials=r"\d+",
    params:
        study=study_file,
    shell:
        STEP + " classical.planning.steps:simulate_design {params.study:q} {wildcards.people}"
        " {wildcards.trials}"


rule power_check:
    """Gather the designs, and give a sample of one design's studies the Bayesian fit too."""
    input:
        power_designs,
    output:
        CLASSICAL.table("power"),
        CLASSICAL.record("power"),
    log:
        FILES.logs / "power_check.log",
    threads: chains
    params:
        study=study_file,
        programs=programs_fingerprint(),
    shell:
        STEP + " classical.planning.steps:conclude {params.study:q} {threads}"


rule power_section:
    """Render the power analysis."""
    input:
        rules.power_plan.output,
        rules.power_check.output,
    output:
        CLASSICAL.section("power"),
    log:
        FILES.logs / "power_section.log",
    params:
        study=study_file,
        fingerprint=classical_fingerprint("power", "planning.section"),
    shell:
        STEP + " classical.planning.section:write {params.study:q}"


rule planned_report:
    """The report of a study that has no data yet."""
    input:
        rules.power_section.output,
        rules.power_check.output,
    output:
        FILES.report,
        FILES.summary,
    log:
        FILES.logs / "report.log",
    wildcard_constraints:
        study=one_of(PLANNED),
    params:
        study=study_file,
        fingerprint=fingerprint("report"),
    shell:
        STEP + " classical.planning.section:write_planned {params.study:q}"


rule paper_power_batch:
    """The cells of the paper's power study that differ only in their magnitude effect."""
    output:
        paper_cells.batch_file("{batch}"),
    log:
        paper_cells.batch_file("{batch}").with_suffix(".log"),
    wildcard_constraints:
        batch=one_of(paper_cells.BATCHES),
    params:
        runs=paper_cells.RUNS,
        code=code_digest("stopsum.classical.paper_power.replicates"),
    shell:
        STEP + " classical.paper_power.replicates:run_batch {wildcards.batch} {params.runs}"


rule paper_power:
    """The paper's power study (its Tables 2 to 6), as one table and a section of a page."""
    input:
        [paper_cells.batch_file(name) for name in paper_cells.BATCHES],
    output:
        paper_cells.TABLE,
        paper_cells.SECTION,
    log:
        paper_cells.FOLDER / "section.log",
    params:
        code=code_digest("stopsum.classical.paper_power.section"),
        templates=folder_digest(paths.TEMPLATES),
    shell:
        STEP + " classical.paper_power.section:write"
