"""What both reports are made of, and how it becomes HTML, PDF or Word."""
