"""What is read from the text of articles: words, names, entities and dates."""
