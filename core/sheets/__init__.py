"""Tables that people save or type, as CSV or XLSX."""
