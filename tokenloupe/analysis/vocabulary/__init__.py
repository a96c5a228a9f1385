"""What is in a vocabulary, and which of it any text can reach."""
