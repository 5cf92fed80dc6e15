"""Where the marks of each chart go. The templates turn them into SVG."""
