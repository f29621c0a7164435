rule fit_kernel:
    """Estimate each trial's kernel parameters, once for all methods."""
    input:
        session.inputs(f"{CACHE}/kernel/{{digest}}.nc"),
    output:
        result=f"{CACHE}/kernel/{{digest}}.nc",
    log:
        f"{CACHE}/log/kernel/{{digest}}.log",
    conda:
        ENVIRONMENT
    resources:
        **session.resources(f"{CACHE}/kernel/{{digest}}.nc"),
    shell:
        JOB
