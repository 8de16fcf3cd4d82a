"""One trace in a person's hands: typed questions, forks, edits, and taking it apart."""
