"""Figure records, their colours, and their plotly and matplotlib forms."""
