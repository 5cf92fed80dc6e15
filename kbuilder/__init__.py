"""Turn dated news into a knowledge base of named events."""
