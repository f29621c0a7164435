rule evaluate_methods:
    """Judge all methods on a block of trials."""
    input:
        session.inputs(f"{CACHE}/evaluation/{{digest}}.nc"),
    output:
        result=f"{CACHE}/evaluation/{{digest}}.nc",
    log:
        f"{CACHE}/log/evaluation/{{digest}}.log",
    conda:
        ENVIRONMENT
    resources:
        **session.resources(f"{CACHE}/evaluation/{{digest}}.nc"),
    shell:
        JOB
