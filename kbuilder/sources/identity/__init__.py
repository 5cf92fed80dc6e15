"""Which rows are one article, and which version of it to store."""
