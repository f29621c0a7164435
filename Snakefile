# The ratemap workflow. All logic is in the package; docs/architecture.md has the map.

from ratemap.pipeline.plan import CACHE, RESULTS, STAMP
from ratemap.pipeline.session import JOB, Session

session = Session(workflow)
ENVIRONMENT = f"{workflow.basedir}/envs/conda.yaml"


wildcard_constraints:
    digest="[0-9a-f]{20}",
    method="[^/]+",


onstart:
    session.start()


include: "workflow/rules/field.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/kernel.smk"
include: "workflow/rules/prediction.smk"
include: "workflow/rules/evaluation.smk"
include: "workflow/rules/summary.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/publication.smk"


rule all:
    default_target: True
    input:
        expand(rules.publish_study.output, name=session.published_by("publication")),
