"""What darner may write on a forge: titles, and text from outside."""
