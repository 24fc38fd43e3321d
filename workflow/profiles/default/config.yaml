# Snakemake finds this beside the Snakefile. One study's bad input must not cost the others their
# results, and a killed run must not need a flag to go on.
keep-going: true
rerun-incomplete: true
resources: [sums_compiler=1, sdt_compiler=1]
