"""OAuth for MCP hosts. django-oauth-toolkit keeps clients and tokens; a key holds the rights."""
