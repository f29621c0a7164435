rule draw_results:
    """Draw the figures of a study's summary."""
    input:
        session.inputs(f"{CACHE}/result_figures/{{digest}}"),
    output:
        result=directory(f"{CACHE}/result_figures/{{digest}}"),
    log:
        f"{CACHE}/log/result_figures/{{digest}}.log",
    conda:
        ENVIRONMENT
    resources:
        **session.resources(f"{CACHE}/result_figures/{{digest}}"),
    shell:
        JOB


rule illustrate_method:
    """Run one method on the single trials that the illustrations show."""
    output:
        result=f"{CACHE}/illustration/{{method}}-{{digest}}.nc",
    log:
        f"{CACHE}/log/illustration/{{method}}-{{digest}}.log",
    conda:
        ENVIRONMENT
    resources:
        **session.resources(f"{CACHE}/illustration/{{method}}-{{digest}}.nc"),
    shell:
        JOB


rule draw_illustrations:
    """Draw those trials."""
    input:
        session.inputs(f"{CACHE}/scene_figures/{{digest}}"),
    output:
        result=directory(f"{CACHE}/scene_figures/{{digest}}"),
    log:
        f"{CACHE}/log/scene_figures/{{digest}}.log",
    conda:
        ENVIRONMENT
    resources:
        **session.resources(f"{CACHE}/scene_figures/{{digest}}"),
    shell:
        JOB
