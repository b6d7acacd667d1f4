"""The long-running processes, and what starts and watches them."""
