"""The user's config: its models, its layers, and its resolution into studies."""
