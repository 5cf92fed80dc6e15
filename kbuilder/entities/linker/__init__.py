"""The linker: which place, and which entry of a user's list, a name means in its article."""
