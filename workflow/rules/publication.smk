rule publish_study:
    """Give a study's cached results their plain names."""
    input:
        session.published_inputs,
    output:
        result=f"{RESULTS}/{{name}}/{STAMP}",
        summary=f"{RESULTS}/{{name}}/summary.nc",
        table=f"{RESULTS}/{{name}}/summary.csv",
        differences=f"{RESULTS}/{{name}}/differences.csv",
        config=f"{RESULTS}/{{name}}/config.yaml",
        figures=directory(f"{RESULTS}/{{name}}/figures"),
    log:
        f"{CACHE}/log/publication/{{name}}.log",
    wildcard_constraints:
        name=session.name_pattern("publication"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        JOB
