CALIBRATION = paths.RESULTS / "calibration"


def calibration_batches(wildcards):
    # Late, because it imports the models, which no other target should wait for.
    from stopsum.calibration.run import batches

    return [CALIBRATION / f"{batch}.csv" for batch in batches()]


rule calibration_batch:
    """Simulate and fit some replicates of one case."""
    output:
        CALIBRATION / "{module}.{batch}.csv",
    log:
        CALIBRATION / "{module}.{batch}.log",
    resources:
        mem_mb=1000,
        runtime=30,
    params:
        code=lambda wildcards: code_digest(f"stopsum.calibration.{wildcards.module}"),
        programs=lambda wildcards: programs_fingerprint(),
    shell:
        STEP + " calibration.run:run_batch {output:q}"


rule calibration_page:
    """Set each case's replicates beside its pass rule."""
    input:
        calibration_batches,
    output:
        paths.REPORTS / "calibration.html",
    log:
        CALIBRATION / "page.log",
    shell:
        STEP + " calibration.run:write_calibration {output:q} {input:q}"


rule calibration:
    """Simulation-based calibration and the coverage of the total effect. About a CPU hour."""
    input:
        page=rules.calibration_page.output,
        batches=calibration_batches,
    output:
        temp(touch(CALIBRATION / "all.passed")),
    log:
        CALIBRATION / "all.log",
    shell:
        STEP + " calibration.run:require_calibration {input.batches:q}"
