"""Conversations: what a chat template makes of them, whose each character is, and what is trained on."""
