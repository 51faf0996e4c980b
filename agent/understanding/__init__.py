"""What all routes know of a question: its words, times and cues, and the names that it may mean."""
