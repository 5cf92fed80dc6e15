"""All that reads or writes a store. It calls the algorithms, and `KnowledgeBase` calls it."""
