"""What is said of events once they are grouped: dates, names, participants, chains and ids."""
