"""Self-contained HTML pages. Users' text is escaped, or reaches the page only as text nodes."""

import html
import json
from importlib import resources
from typing import TYPE_CHECKING, Any

import numpy as np

from protfuse.models.result import Prediction

if TYPE_CHECKING:
    from protfuse.evaluation.result import Evaluation


def _asset(name: str) -> str:
    return resources.files("protfuse.report").joinpath(name).read_text("utf-8")


def _page(title: str, body: str) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n<style>\n{_asset('style.css')}</style>\n"
        f"<body>\n<h1>{title}</h1>\n{body}</body>\n</html>\n"
    )


def record(prediction: Prediction) -> dict[str, Any]:
    """What the page keeps of a prediction. A residue's confidence is one digit, in tenths."""
    confidence = prediction.sse_confidence
    tenths = None if confidence is None else np.minimum(10 * confidence, 9).astype(np.uint8)
    return {
        "id": prediction.id,
        "sequence": prediction.sequence or "",
        "label": None if prediction.label is None else str(prediction.label),
        "confidence": round(prediction.confidence, 3),
        "chances": [round(chance, 3) for chance in prediction.probabilities.values()],
        "evidence": prediction.evidence,
        "sse": prediction.sse or "",
        "tenths": "" if tenths is None else (tenths + ord("0")).tobytes().decode(),
    }


def prediction_page(classes: list[Any], records: list[dict[str, Any]]) -> str:
    data = json.dumps({"classes": [*map(str, classes)], "proteins": records}, separators=(",", ":"))
    # Without a `<`, nothing in the data can end its element or start a comment.
    safe = data.replace("<", "\\u003c")
    scripts = f'<script id="data" type="application/json">{safe}</script>\n'
    scripts += f"<script>\n{_asset('predictions.js')}</script>\n"
    return _page("protfuse predictions", _asset("predictions.html") + scripts)


def evaluation_page(evaluation: "Evaluation") -> str:
    parts = [f"<p>{html.escape(sentence)}</p>" for sentence in evaluation.summary()]
    *plain, confusion = evaluation.tables()
    for title, (header, *rows) in [*plain, confusion]:
        headings = "".join(f"<th>{html.escape(cell)}</th>" for cell in header)
        parts.append(f'<h2>{html.escape(title)}</h2><table class="scores"><tr>{headings}</tr>')
        for name, *cells in rows:
            total = sum(map(int, cells)) if title == confusion[0] else 0
            shades = [0.6 * int(cell) / total if total else 0 for cell in cells]
            body = "".join(
                f'<td style="background:rgba(0,114,178,{shade:.2f})">{html.escape(cell)}</td>'
                for cell, shade in zip(cells, shades, strict=True)
            )
            parts.append(f"<tr><th>{html.escape(name)}</th>{body}</tr>")
        parts.append("</table>")
    return _page("protfuse evaluation", "\n".join(parts))
