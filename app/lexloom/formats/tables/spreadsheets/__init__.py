"""XLSX, XLS and ODS workbooks, with numbers as the spreadsheet displays them."""
