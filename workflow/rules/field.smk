rule generate_fields:
    """Draw true positions and powers for a block of trials."""
    output:
        result=f"{CACHE}/field/{{digest}}.nc",
    log:
        f"{CACHE}/log/field/{{digest}}.log",
    conda:
        ENVIRONMENT
    resources:
        **session.resources(f"{CACHE}/field/{{digest}}.nc"),
    shell:
        JOB
