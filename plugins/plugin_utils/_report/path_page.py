"""The answer of `why` as a page that draws the path. It has no script, and all text in it is escaped."""

from html import escape
from pathlib import Path

from ...module_utils._results.why import BROKEN, FAILED, FILTERED, FINE, NO_ROUTE, Explanation, PlacedStep
from ...module_utils._why.wording import LABELS

_CLASSES = {FINE: "clean", BROKEN: "bad", FILTERED: "bad", NO_ROUTE: "bad", FAILED: "findings"}
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<h1>{title}</h1>
<p>{cause}</p>
{cure}
<ol id="path">
{hops}
</ol>
</body>
</html>
"""


def _hop(hop: PlacedStep, cause: str) -> str:
    step = hop.step
    classes = _CLASSES.get(step.state, "quiet") + (" at-fault" if step.text == cause else "")
    heading = f"<b>{escape(step.name)}</b> {escape(step.state)}<small>{escape(hop.host)}</small>"
    return f'<li class="{classes}"><div>{heading}</div><p>{escape(step.text)}</p></li>'


def of(vm: str, explanation: Explanation, cure: str) -> str:
    label = LABELS.get(explanation.verdict)
    return _PAGE.format(
        title=escape(f"The path to {vm}"),
        style=Path(__file__).with_name("page").joinpath("style.css").read_text("utf-8"),
        cause=(f'<b class="bad">{label}</b> ' if label else "") + escape(explanation.cause),
        cure=f"<p>Next: <code>{escape(cure)}</code></p>" if cure else "",
        hops="\n".join(_hop(each, explanation.cause) for each in explanation.hops or explanation.steps),
    )
