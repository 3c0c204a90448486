"""The data folder: saved datasets, and runs that outlive the page that started them."""
