"""Take results elsewhere: spreadsheets, reports, bundles of figures, and archives."""
