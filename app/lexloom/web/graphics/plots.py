"""Render line plots as SVG. `/static/css/quality.css` applies the theme's colors."""

import math
from collections.abc import Callable, Mapping, Sequence

from babel.numbers import format_compact_decimal
from markupsafe import Markup

from lexloom.web.rendering import templates

Point = tuple[float, float]

_WIDTH, _HEIGHT = 540, 270
_LEFT, _RIGHT, _TOP, _BOTTOM = 66, 522, 16, 222
_MAX_TICKS = 8


def render_error_plot(curve: Sequence[Mapping[str, float]]) -> Markup:
    points = [(point["corrected_pairs"], 100 * point["error"]) for point in curve]
    # `min_y_span` prevents the axis from magnifying a negligible change.
    return _render_line_plot({"Error": points}, "Corrected pairs", "Error", "{:.4g}%".format, min_y_span=4)


def render_likelihood_plot(stages: Mapping[str, Sequence[float]]) -> Markup:
    """Plot one line per model, with iterations numbered consecutively across the models."""
    lines: dict[str, list[Point]] = {}
    for stage, values in stages.items():
        if values:
            lines[stage] = list(enumerate(values, 1 + sum(map(len, lines.values()))))
    return (
        _render_line_plot(lines, "Round of training", "Log-likelihood", _format_compact_number, min_y_span=1)
        if lines
        else Markup()
    )


def compute_axis_ticks(low: float, high: float, min_step: float) -> list[float]:
    """Evenly spaced round numbers, from at most `low` to at least `high`."""
    unrounded_step = max((high - low) / (_MAX_TICKS - 1), min_step)
    magnitude = 10.0 ** math.floor(math.log10(unrounded_step))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= unrounded_step)
    first_multiple = math.floor(low / step)
    return [step * multiple for multiple in range(first_multiple, max(math.ceil(high / step), first_multiple + 1) + 1)]


def _format_compact_number(value: float) -> str:
    return format_compact_decimal(round(value, 1), locale="en", fraction_digits=2).replace("-", "−")


def _render_line_plot(
    lines: Mapping[str, Sequence[Point]],
    x_label: str,
    y_label: str,
    format_y: Callable[[float], str],
    min_y_span: float,
) -> Markup:
    xs, ys = zip(*(point for points in lines.values() for point in points), strict=True)
    x_ticks = compute_axis_ticks(0, max(xs), 1)
    y_ticks = compute_axis_ticks(min(ys), max(*ys, min(ys) + min_y_span), min_y_span / 4)

    def scale_x(x: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * x / x_ticks[-1], 1)

    def scale_y(y: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (y - y_ticks[0]) / (y_ticks[-1] - y_ticks[0]), 1)

    return Markup(
        templates.get_template("quality/plot.html").render(
            size=(_WIDTH, _HEIGHT),
            plot_area=(_LEFT, _RIGHT, _TOP, _BOTTOM),
            x_label=x_label,
            y_label=y_label,
            x_ticks=[(scale_x(x), f"{x:,.0f}") for x in x_ticks],
            y_ticks=[(scale_y(y), format_y(y)) for y in y_ticks],
            lines={
                name: [(scale_x(x), scale_y(y), f"{x:,.0f}", format_y(round(y, 1))) for x, y in points]
                for name, points in lines.items()
            },
        )
    )
