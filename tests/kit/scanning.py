"""A model's two readings of a change, as a test scripts them."""

import re


def claim(path, line, **fields):
    return {
        "path": path,
        "line": line,
        "rule": "wrong-result",
        "title": "The total leaves out the last item",
        "explanation": "A cart of one item costs nothing.",
        "severity": "major",
    } | fields


def report(*claims):
    return {"name": "report_findings", "arguments": {"findings": list(claims)}}


def judge(*real, **fields):
    verdicts = [
        {"claim": number, "why": "Traced.", "real": is_real, **fields}
        for number, is_real in enumerate(real, 1)
    ]
    return {"name": "judge_claims", "arguments": {"verdicts": verdicts}}


def _tools(request):
    return {tool["function"]["name"] for tool in request.get("tools", [])}


def is_scan(request):
    return bool(_tools(request) & {"report_findings", "judge_claims"})


def scanner_answers(claims, rejected=()):
    """For `model_server`. The second reading confirms all but the titles in `rejected`."""

    def answer(request):
        if "report_findings" in _tools(request):
            return {"tool_calls": [report(*claims)]}
        titles = re.findall(r"<claim .*>\n(.*)", request["messages"][1]["content"])
        return {"tool_calls": [judge(*(title not in rejected for title in titles))]}

    return answer
