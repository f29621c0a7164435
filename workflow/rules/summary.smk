rule aggregate_study:
    """Merge the blocks into a study's summary."""
    input:
        session.inputs(f"{CACHE}/summary/{{digest}}.nc"),
    output:
        result=f"{CACHE}/summary/{{digest}}.nc",
    log:
        f"{CACHE}/log/summary/{{digest}}.log",
    conda:
        ENVIRONMENT
    resources:
        **session.resources(f"{CACHE}/summary/{{digest}}.nc"),
    shell:
        JOB
