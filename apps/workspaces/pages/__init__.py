"""What every page is built from, in the dashboard and in the admin."""
