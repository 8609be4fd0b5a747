"""Words, values and sentences: tokenizing, comparing and parsing them."""
