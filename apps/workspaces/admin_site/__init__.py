"""The admin site, and what every app's admin is built from."""
