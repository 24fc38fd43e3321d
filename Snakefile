include: "workflow/Snakefile"


rule main:
    """Every configured study, to reports/index.html."""
    default_target: True
    input:
        rules.all.input,
