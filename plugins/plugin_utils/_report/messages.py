"""The messages for the webhook and the mail."""

import html
from typing import List, Mapping, Sequence
from urllib.parse import urlsplit

from ...module_utils._base.json_form import Json, to_json
from ...module_utils._base.text import timestamp
from ...module_utils._history.notices import Notice
from . import summary
from .document import Report

WAYS = ("webhook", "mail")
MAX_EARLIER = 10


def _earlier(notices: Sequence[Notice], report: Report) -> List[str]:
    lines = [f"Not delivered at {timestamp(n.at)}: {n.news}." for n in notices if n.run != report.id]
    older = len(lines) - MAX_EARLIER
    return ([f"The news of {older} older runs was not delivered either."] if older > 0 else []) + lines[-MAX_EARLIER:]


def _card(title: str, lines: Sequence[str]) -> Json:
    """A workflow of Teams posts only cards. Unlike a TextBlock, a TextRun is never read as Markdown."""
    runs = [{"text": title, "weight": "bolder"}, *({"text": line} for line in lines)]
    body = [{"type": "RichTextBlock", "inlines": [{"type": "TextRun", **run}]} for run in runs]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": body}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


def _post(told: summary.Summary, report: Report, address: str) -> Json:
    """Slack's markup and Markdown have the fenced block in common. Slack reads <, > and & even there."""
    title, lines = summary.title(report), told.with_facts(summary.details(report)).lines
    block = "\n".join(lines).replace("`", "\\x60")
    body = {"text": html.escape(f"{title}\n```\n{block}\n```", quote=False), "totals": to_json(report.totals)}
    path = urlsplit(address).path
    # Other chats refuse a card, or the `type` that comes with it.
    return {**body, **_card(title, lines)} if "/workflows/" in path and "/triggers/" in path else body


def by_way(
    told: summary.Summary, report: Report, has_news: bool, notices: Sequence[Notice], ways: Mapping[str, object]
) -> Json:
    """By way: its `body`, and the `notices` to delete once that is delivered. `ways` has the setting of each."""
    found = {}
    for way, setting in ways.items():
        owed = [notice for notice in notices if notice.way == way]
        if has_news or owed:
            whole = told.with_facts(_earlier(owed, report))
            body = _post(whole, report, str(setting)) if way == "webhook" else summary.as_markdown(whole, report)
            found[way] = {"subject": summary.title(report), "body": body, "notices": [each.path for each in owed]}
    return found
