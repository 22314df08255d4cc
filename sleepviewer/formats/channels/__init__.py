"""What a channel is, told from its label and its unit."""
