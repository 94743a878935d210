"""Server-rendered SVG: alignment diagrams and line plots."""
