"""Results for Fiji, QuPath and spreadsheets."""
