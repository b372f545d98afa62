"""The content of each tool's report."""
