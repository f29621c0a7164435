rule fit_method:
    """Fit one method in each trial, and predict at the test points."""
    input:
        session.inputs(f"{CACHE}/prediction/{{method}}-{{digest}}.nc"),
    output:
        result=f"{CACHE}/prediction/{{method}}-{{digest}}.nc",
    log:
        f"{CACHE}/log/prediction/{{method}}-{{digest}}.log",
    conda:
        ENVIRONMENT
    resources:
        **session.resources(f"{CACHE}/prediction/{{method}}-{{digest}}.nc"),
    shell:
        JOB
