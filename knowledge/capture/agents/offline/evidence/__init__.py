"""What happened in a conversation: the problem, the attempts, the cause and the fix."""
