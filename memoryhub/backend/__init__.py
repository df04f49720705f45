"""Django's PostgreSQL backend, with a pool that fails fast and recovers by itself."""
