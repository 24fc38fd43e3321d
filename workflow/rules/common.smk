import os
import re
import shlex
import sys
import time
from functools import cache

import yaml
from snakemake.exceptions import WorkflowError

from stopsum import fork_server, paths
from stopsum.datasets.download import download_log, download_receipt
from stopsum.errors import StopsumError, explain, full_disk
from stopsum.fingerprint import code_digest, folder_digest
from stopsum.outcome import announce, close_failed_run, close_run
from stopsum.plan import Plan, programs_fingerprint
from stopsum.recovery import RECORDS_SINCE, protect_own_files, register_run
from stopsum.reproduce import SUITES

# File times are coarser than the clock.
STARTED = time.time() - 0.05
DEFAULTS = yaml.safe_load((paths.ROOT / "config" / "config.yaml").read_text())
FILES = paths.StudyFiles("{study}")
STEP = f"{shlex.quote(sys.executable)} -m stopsum.job {{log:q}}"

os.environ.setdefault("STOPSUM_COMMAND", shlex.join(["snakemake", *sys.argv[1:]]))

if unknown := set(config) - set(DEFAULTS):
    sys.exit(f"Unknown configuration: {', '.join(unknown)}. Known: {', '.join(DEFAULTS)}.")
if workflow.modifier.path_modifier.prefix:
    sys.exit("The stopsum module writes to results/ and reports/, and takes no prefix.")
SETTINGS = DEFAULTS | config
try:
    PLAN = Plan(SETTINGS["studies"], is_module=not workflow.modifier.is_main_snakefile())
    if workflow.is_main_process:
        if full := full_disk():
            sys.exit(full)
        protect_own_files(PLAN.listed, [*PLAN.listed.values(), *PLAN.all_data_files()])
        register_run()
except (StopsumError, OSError) as error:
    sys.exit(explain(error))

# Beside the steps' own lines, these say nothing.
logger.addFilter(lambda record: not re.match(r"Select jobs to|Execute \d+ jobs", str(record.msg)))


wildcard_constraints:
    study="|".join(map(re.escape, PLAN.paths)),
    fit=r"\w+",
    key="[0-9a-f]+",
    suite="|".join(SUITES),


def study_file(wildcards):
    return str(PLAN.paths[wildcards.study])


def fingerprint(step):
    return lambda wildcards: PLAN.fingerprint(wildcards.study, step)


def study_data(wildcards):
    receipts = [download_receipt(file.key) for file in PLAN.downloads(wildcards.study)]
    return PLAN.data_files(wildcards.study) + receipts


def posteriors(wildcards):
    files = paths.StudyFiles(wildcards.study)
    return [files.posterior(fit) for fit in PLAN.fits(wildcards.study)]


def chains(wildcards):
    return PLAN.study(wildcards.study).sampler.chains


def compiles(model):
    """The profile allows one such job at a time, since a second would hold a core only to wait."""
    return lambda wildcards: int(getattr(PLAN.study(wildcards.study), "model", "") == model)


def scaled(base, per_megabyte):
    """A resource that grows with the study's data, and doubles with each retry."""

    def amount(wildcards, attempt):
        return int((base + per_megabyte * PLAN.megabytes(wildcards.study)) * 2 ** (attempt - 1))

    return amount


@cache
def reports_within_reach():
    announce(PLAN.out_of_reach)
    return [paths.StudyFiles(name).report for name in PLAN.listed if name not in PLAN.out_of_reach]


def suite_inputs(wildcards):
    suite = SUITES[wildcards.suite]
    for name in suite.studies:
        if not PLAN.is_bundled(name):
            raise WorkflowError(f"{PLAN.paths[name]} has the name of a bundled study.")
    return [paths.StudyFiles(name).summary for name in suite.studies] + list(suite.files)


def suite_results(names):
    return [paths.REPRODUCTION_RESULTS / f"{name}.json" for name in names]


@cache
def quick_suites():
    return [
        name
        for name, suite in SUITES.items()
        if suite.quick and not any(map(PLAN.why_out_of_reach, suite.studies))
    ]
