"""Reading English news: folding, sentences, page furniture, words and dates."""

# Raise it with any change to what is read from an article. Builds then redo the stored annotations.
RULES = 2
