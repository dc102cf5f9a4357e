"""From a batch's records to what people read: tables, the workbook, plots and the report."""
