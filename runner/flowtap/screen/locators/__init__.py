"""The three ways to pick an element: by plain words, by a recorded target, and by an exact selector."""
