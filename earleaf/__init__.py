"""What people do. Pages, the API and the CLI all call the functions here."""
