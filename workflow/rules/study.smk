rule download:
    """Find or fetch a pinned file, and verify its checksum."""
    output:
        download_receipt("{key}"),
    log:
        download_log("{key}"),
    localrule: True
    params:
        url=lambda wildcards: PLAN.download(wildcards.key).url,
        sha256=lambda wildcards: PLAN.download(wildcards.key).sha256,
    shell:
        STEP + " download {params.url:q} {params.sha256:q}"


rule prepare:
    """Validate a study and its data, and reshape them to the long and count tables."""
    input:
        study_data,
        RECORDS_SINCE,
    output:
        long=FILES.long,
        counts=FILES.counts,
        record=FILES.data_record,
    log:
        FILES.logs / "prepare.log",
    priority: 2
    resources:
        mem_mb=scaled(1000, 40),
        runtime=scaled(10, 0.1),
    params:
        study=study_file,
        fingerprint=fingerprint("prepare"),
    shell:
        STEP + " prepare {params.study:q}"


rule programs:
    """Find the study's Stan programs in the user's cache, and compile any that are not there."""
    input:
        FILES.data_record,
    output:
        FILES.programs,
    log:
        FILES.logs / "programs.log",
    localrule: True
    resources:
        mem_mb=4000,
        runtime=30,
        sums_compiler=compiles("sums"),
        sdt_compiler=compiles("sdt"),
    params:
        study=study_file,
        fingerprint=programs_fingerprint(),
    shell:
        STEP + " compile_programs {params.study:q}"


rule fit:
    """Sample one model of a study."""
    input:
        rules.prepare.output,
        # Not ancient(): Snakemake would then overlook this job's own changed params.
        FILES.programs,
        RECORDS_SINCE,
    output:
        FILES.posterior("{fit}"),
    log:
        FILES.logs / "fit_{fit}.log",
    threads: chains
    resources:
        mem_mb=scaled(2000, 150),
        runtime=scaled(60, 5),
    params:
        study=study_file,
        fingerprint=fingerprint("fit"),
    shell:
        STEP + " fit {params.study:q} {wildcards.fit} {threads}"


rule summarise:
    """Effects, parameters, diagnostics and predictive checks of a study's fits."""
    input:
        rules.prepare.output,
        posteriors,
    output:
        effects=FILES.effects,
        parameters=FILES.parameters,
        summary=FILES.summary,
    log:
        FILES.logs / "summarise.log",
    threads: 2
    resources:
        mem_mb=scaled(3000, 150),
        runtime=scaled(60, 5),
    params:
        study=study_file,
        fingerprint=fingerprint("summarise"),
    shell:
        STEP + " summarise {params.study:q} {threads}"


rule figures:
    """Draw a study's figures from its summary."""
    input:
        FILES.summary,
    output:
        directory(FILES.figures),
    log:
        FILES.logs / "figures.log",
    resources:
        mem_mb=scaled(1000, 0),
        runtime=scaled(10, 0),
    params:
        study=study_file,
        fingerprint=fingerprint("figures"),
    shell:
        STEP + " figures {params.study:q}"


rule study_report:
    """Render a study's report as one HTML file."""
    input:
        FILES.summary,
        FILES.figures,
        sections=classical_sections,
    output:
        FILES.report,
    log:
        FILES.logs / "report.log",
    resources:
        mem_mb=scaled(1000, 0),
        runtime=scaled(10, 0),
    params:
        study=study_file,
        fingerprint=fingerprint("report"),
    shell:
        STEP + " report {params.study:q} {input.sections:q}"


rule index:
    """List the run's studies, and those whose data were out of reach."""
    input:
        lambda wildcards: reports_within_reach(),
    output:
        page=paths.INDEX,
        record=paths.INDEX_RECORD,
    log:
        paths.RESULTS / "index.log",
    localrule: True
    params:
        studies=PLAN.entries,
        code=code_digest("stopsum.report.index"),
        templates=folder_digest(paths.TEMPLATES),
    shell:
        STEP + " index {params.studies:q}"
