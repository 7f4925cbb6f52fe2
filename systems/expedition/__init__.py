"""The expedition: a party that explores the endless world."""
