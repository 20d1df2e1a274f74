"""What a writer model may reply when it is asked to arrange claims."""

import json


def picks(*chosen):
    """From ids, each alone or with its link."""
    pairs = [each if isinstance(each, tuple) else (each, "none") for each in chosen]
    return json.dumps({"picks": [{"id": number, "link": link} for number, link in pairs]})


def every_claim(request):
    """For a ModelServer's script. It passes the check, whatever was asked."""
    return picks(*(claim["id"] for claim in json.loads(request.content)["claims"]))
