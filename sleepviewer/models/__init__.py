"""Networks and their weight bundles."""
