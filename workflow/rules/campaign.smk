rule map_campaign:
    """Read a campaign's logs, fit its map, and write the map's files."""
    input:
        session.inputs(f"{CACHE}/campaign/{{digest}}"),
    output:
        result=directory(f"{CACHE}/campaign/{{digest}}"),
    log:
        f"{CACHE}/log/campaign/{{digest}}.log",
    conda:
        ENVIRONMENT
    resources:
        **session.resources(f"{CACHE}/campaign/{{digest}}"),
    shell:
        JOB


rule publish_campaign:
    """Give a campaign's cached map its plain names."""
    input:
        session.published_inputs,
    output:
        result=f"{RESULTS}/{{name}}/{STAMP}",
        netcdf=f"{RESULTS}/{{name}}/map.nc",
        geotiff=f"{RESULTS}/{{name}}/map.tif",
        page=report(f"{RESULTS}/{{name}}/report.html", category="{name}"),
    log:
        f"{CACHE}/log/campaign_publication/{{name}}.log",
    wildcard_constraints:
        name=session.name_pattern("campaign_publication"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        JOB
