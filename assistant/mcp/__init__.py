"""The register and the assistant as MCP tools. The client is a model, so the AI policy governs it."""
