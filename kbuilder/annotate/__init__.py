"""What is read from the text of articles: words, names, entities and dates."""

# Raise it with any change to what is read from an article. Builds then redo the stored annotations.
RULES = 1
