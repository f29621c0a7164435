rule add_errors:
    """Add sensor noise and noisy positions: what the nodes report."""
    input:
        session.inputs(f"{CACHE}/report/{{digest}}.nc"),
    output:
        result=f"{CACHE}/report/{{digest}}.nc",
    log:
        f"{CACHE}/log/report/{{digest}}.log",
    conda:
        ENVIRONMENT
    resources:
        **session.resources(f"{CACHE}/report/{{digest}}.nc"),
    shell:
        JOB
