"""The CLI, MCP and HTTP faces: a request in, one operation, a result out."""
