"""From the names spotted in articles to canonical entities."""
