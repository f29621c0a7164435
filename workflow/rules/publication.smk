rule publish_study:
    """Give a study's cached results their plain names."""
    input:
        session.published_inputs,
    output:
        result=f"{RESULTS}/{{name}}/{STAMP}",
        summary=f"{RESULTS}/{{name}}/summary.nc",
        table=report(
            f"{RESULTS}/{{name}}/summary.csv",
            caption="captions/table.rst",
            category="{name}",
            subcategory="Data",
        ),
        differences=f"{RESULTS}/{{name}}/differences.csv",
        config=report(
            f"{RESULTS}/{{name}}/config.yaml",
            caption="captions/config.rst",
            category="{name}",
            subcategory="Data",
        ),
        figures=report(
            directory(f"{RESULTS}/{{name}}/figures"),
            patterns=["{figure}.png"],
            caption="captions/figure.rst",
            category="{name}",
            subcategory="Figures",
            labels={"figure": "{figure}"},
        ),
    log:
        f"{CACHE}/log/publication/{{name}}.log",
    wildcard_constraints:
        name=session.name_pattern("publication"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        JOB
