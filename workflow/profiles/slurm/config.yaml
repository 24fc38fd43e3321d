# A Snakemake profile for Slurm: `stopsum run --slurm`, or `snakemake --profile profiles/slurm`.
# Each rule asks for its own threads, memory and time.
executor: slurm
jobs: 100
local-cores: 2
latency-wait: 60
# Most steps take seconds.
slurm-init-seconds-before-status-checks: 10
# A job that ran out of memory or time is tried once more, with twice as much of both.
retries: 1
# default-resources:
#   slurm_account: my_project
#   slurm_partition: short
