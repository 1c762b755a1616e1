"""Practice: sealed off from serving, it learns from its errors and puts out nothing but proposals."""
