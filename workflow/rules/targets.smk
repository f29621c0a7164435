# Studies as targets, by name. This file is included last, when all other rules have their names.


rule refuse_unknown_name:
    """Say which study a mistyped target probably means."""
    input:
        session.unknown_target,
    output:
        "{word,[^/.]+}",


for name in session.rule_names():

    rule:
        name:
            name
        input:
            session.stamps([name]),
