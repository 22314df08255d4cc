"""What both reports are made of, and how it becomes HTML or PDF."""
