"""What a requester does with a crowd job, and what runs it in the background. The worker's side is in its kind."""
