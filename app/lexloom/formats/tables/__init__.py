"""Rows and columns, from delimited text, spreadsheets and Word tables."""
