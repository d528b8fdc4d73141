"""Pictures and reports: for the terminal, as SVG, and as JSON."""
